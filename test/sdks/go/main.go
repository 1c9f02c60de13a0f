// A shop with bugs. Arguments: the DSN and a port.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"

	"github.com/getsentry/sentry-go"
	sentryhttp "github.com/getsentry/sentry-go/http"
)

func findOrder(id string) {
	panic(fmt.Errorf("No order %s", id))
}

func refund() {
	panic(fmt.Errorf("Refund too large"))
}

func checkOut(quantity string) error {
	if _, err := strconv.Atoi(quantity); err != nil {
		return fmt.Errorf("Checkout failed: %w", err)
	}
	return nil
}

func connect(hub *sentry.Hub, password string) {
	hub.Scope().SetContext("database", sentry.Context{"password": password})
	panic(fmt.Errorf("Cannot reach postgres://shop:%s@db/shop", password))
}

func main() {
	if err := sentry.Init(sentry.ClientOptions{Dsn: os.Args[1], Release: "shop@1.0.0", SendDefaultPII: true}); err != nil {
		log.Fatal(err)
	}
	shop := http.NewServeMux()
	shop.HandleFunc("/health", func(http.ResponseWriter, *http.Request) {})
	shop.HandleFunc("/orders/{id}", func(_ http.ResponseWriter, r *http.Request) { findOrder(r.PathValue("id")) })
	shop.HandleFunc("/refund", func(http.ResponseWriter, *http.Request) { refund() })
	shop.HandleFunc("/checkout", func(_ http.ResponseWriter, r *http.Request) {
		sentry.GetHubFromContext(r.Context()).CaptureException(checkOut("many"))
	})
	shop.HandleFunc("/connect", func(_ http.ResponseWriter, r *http.Request) {
		connect(sentry.GetHubFromContext(r.Context()), r.FormValue("password"))
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], sentryhttp.New(sentryhttp.Options{}).Handle(shop)))
}
