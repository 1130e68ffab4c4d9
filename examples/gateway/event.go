package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"strconv"
	"time"
)

var client = &http.Client{Timeout: 30 * time.Second}

// settle makes a pending charge succeed.
func (g *gateway) settle(id string) charge {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	settled := g.byID[id]
	settled.Status, settled.ChangedAt = "succeeded", g.now()

	return *settled
}

// announce tells Tranche of a change until it has heard. Repeats do no harm.
func (g *gateway) announce(address string, changed charge) {
	for pause := time.Second; pause < 24*time.Hour; pause *= 2 {
		err := g.send(address, changed)
		if err == nil {
			return
		}

		log.Printf("announce %s: %v", changed.ID, err)
		time.Sleep(pause)
	}
}

func (g *gateway) send(address string, changed charge) error {
	id, now := "evt_"+rand.Text(), time.Now()

	body, err := json.Marshal(map[string]any{"id": id, "charge": changed})
	if err != nil {
		return err
	}

	signature, err := g.webhook.Sign(id, now, body)
	if err != nil {
		return err
	}

	request, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}

	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)

	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusNoContent {
		return errors.New(response.Status)
	}

	return nil
}
