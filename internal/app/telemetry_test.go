package app_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/config"
	"github.com/tranche-billing/tranche/internal/testkit/apptest"
)

func TestMetricsShowWhatWaitsAndHaveAllThatTheAlertsUse(t *testing.T) {
	s := apptest.Start(t, apptest.Options{})
	s.Enqueue(apptest.Object{"amount": 100})
	s.Settle()
	s.Post("/v1/collection/pause", nil).Expect(http.StatusOK)
	s.Enqueue(apptest.Object{"amount": 100})
	s.Advance("2027-01-01T00:10:00Z")

	s.As("").Get("/metrics").Expect(http.StatusUnauthorized)
	metrics := string(s.As(s.MakeKey("viewer")).Get("/metrics").Expect(http.StatusOK).Body)

	for _, line := range []string{
		`tranche_oldest_due_seconds{gateway="acme"} 600`, `tranche_collection_paused 1`, `tranche_installments{status="paid"} 1`,
		`tranche_gateway_call_seconds_count{call="charge",gateway="acme",outcome="succeeded"} 1`,
		`tranche_http_request_seconds_count{code="201",route="POST /v1/installments"} 2`,
	} {
		assert.Contains(t, metrics, line+"\n")
	}

	alerts, err := os.ReadFile("../../docs/alerts.yml")
	require.NoError(t, err)

	used := regexp.MustCompile(`tranche_\w+`).FindAllString(string(alerts), -1)
	require.NotEmpty(t, used)

	for _, name := range used {
		assert.Regexp(t, `(?m)^`+name+`[{ ]`, metrics)
	}
}

func TestAPlansTraceLeadsFromItsRequestToItsCallAcrossARestart(t *testing.T) {
	var (
		mu    sync.Mutex
		spans = map[string]*otlp.Span{}
	)

	receiver := apptest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest

		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, proto.Unmarshal(body, &export))
		assert.NotContains(t, string(body), "tok_1")

		mu.Lock()
		defer mu.Unlock()

		for _, span := range export.ResourceSpans[0].ScopeSpans[0].Spans {
			spans[span.Name] = span
		}
	}))

	s := apptest.Start(t, apptest.Options{Configure: func(o *app.Options) { o.Config.Tracing = &config.Tracing{Endpoint: receiver + "/v1/traces", Sample: 1} }})

	const callers = "4bf92f3577b34da6a3ce929d0e0e4736"

	request := s.Request(http.MethodPost, "/v1/installments", apptest.With(apptest.Object{"amount": 100, "due_date": "2027-03-01"}))
	request.Header.Set("Traceparent", "00-"+callers+"-00f067aa0ba902b7-01")
	plan := ulid.MustParse(strings.TrimPrefix(apptest.Decode[apptest.Installment](s.Do(request)).PlanID, "plan_"))

	s.Restart("2027-03-02")
	s.Stop()

	mu.Lock()
	defer mu.Unlock()

	assert.Equal(t, callers, hex.EncodeToString(spans["POST /v1/installments"].TraceId))
	assert.Equal(t, plan[:], spans["POST /v1/installments"].Links[0].TraceId)
	assert.Equal(t, callers, hex.EncodeToString(spans["installment.create"].Links[0].TraceId))
	assert.Equal(t, plan[:], spans["installment.create"].TraceId)
	assert.Equal(t, plan[:], spans["gateway.charge"].TraceId)
}
