package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"
)

// renewEvery is how often the worker registers again. A lease must be well over this plus the
// gateway's timeout, since no work is given that could outlast it.
const renewEvery = time.Minute

var client = &http.Client{Timeout: 30 * time.Second}

// group is a group of a frame's fields.
type group map[string]any

// run keeps the worker registered until ctx ends, and then quits.
func (w *worker) run(ctx context.Context) error {
	if _, err := w.tell(w.registration()); err != nil {
		return err
	}

	for {
		select {
		case <-time.After(renewEvery):
			if _, err := w.tell(w.registration()); err != nil {
				log.Printf("renew the lease: %v", err)
			}
		case <-ctx.Done():
			return w.quit()
		}
	}
}

func (w *worker) registration() group {
	schedule := group{"begin": "now"}
	if w.lease > 0 {
		schedule["end"] = time.Now().Add(w.lease).Format(time.RFC3339)
	}

	return group{
		"Data": "Remote actor reporting for work",
		"Event": group{
			"Actor":    group{"name": "Example worker", "roles": w.role, "address": w.address, "key": w.address},
			"Schedule": schedule,
		},
	}
}

// quit is refused while Tranche waits for one of this worker's reports.
func (w *worker) quit() error {
	notice := group{"Data": "Quit notice", "Event": group{"actor": w.address, "reason": "Shutting down"}}

	for {
		status, err := w.tell(notice)
		if status != http.StatusConflict {
			w.reporting.Wait()
			return err
		}

		time.Sleep(100 * time.Millisecond)
	}
}

// insist repeats a report until Tranche has it, since it may be the only news of a payment.
func (w *worker) insist(request string, report group) {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		_, err := w.tell(report)
		if err == nil {
			return
		}

		log.Printf("report on %s: %v", request, err)
		time.Sleep(pause)
	}
}

// tell sends a frame to the resource manager. Any answer but 200 is an error.
func (w *worker) tell(frame group) (status int, err error) {
	body, err := json.Marshal(frame)
	if err != nil {
		return 0, err
	}

	request, err := http.NewRequest(http.MethodPost, w.tranche+"/v1/resource-manager", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}

	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+w.apiKey)

	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()

	answer, err := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the resource manager answered %s: %s", response.Status, answer)
	}

	return response.StatusCode, err
}
