package api

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// metrics name no app or scope, so any token may read them.
type metrics struct {
	registry         *prometheus.Registry
	requests, stages *prometheus.HistogramVec
	degraded         prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory, seconds := promauto.With(registry), prometheus.ExponentialBuckets(0.00025, 2, 16)
	return &metrics{
		registry: registry,
		requests: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dossier_request_seconds", Help: "Time to answer a request.", Buckets: seconds}, []string{"route", "status"}),
		stages: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dossier_bundle_stage_seconds", Help: "Time in each stage of a bundle.", Buckets: seconds}, []string{"stage"}),
		degraded: factory.NewCounter(prometheus.CounterOpts{Name: "dossier_degraded_bundles_total", Help: "Bundles that something weakened."}),
	}
}

// routeOf gives a request's pattern. Its path and method could hold anything.
func routeOf(r *http.Request) string {
	if pattern := chi.RouteContext(r.Context()).RoutePattern(); pattern != "" {
		return r.Method + " " + pattern
	}
	return "other"
}

func (m *metrics) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, recorder := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(recorder, r)
		m.requests.WithLabelValues(routeOf(r), strconv.Itoa(cmp.Or(recorder.Status(), http.StatusOK))).Observe(time.Since(start).Seconds())
	})
}

func (m *metrics) observeBundle(b *dossier.Bundle) {
	for _, stage := range b.Stages {
		m.stages.WithLabelValues(stage.Name).Observe(stage.MS / 1000)
	}
	if len(b.Degraded) > 0 {
		m.degraded.Inc()
	}
}

// serve adds the counts of what the caller may see.
func (m *metrics) serve(w http.ResponseWriter, r *http.Request, caller *dossier.Service) {
	status, err := caller.Status(r.Context(), record.Place{})
	if err != nil {
		fail(w, r, err)
		return
	}
	seen := prometheus.NewRegistry()
	gauge := func(name, help string, value int64) {
		promauto.With(seen).NewGauge(prometheus.GaugeOpts{Name: name, Help: help}).Set(float64(value))
	}
	gauge("dossier_units", "Units in memory.", status.Units)
	gauge("dossier_pending_units", "Units that wait for vectors.", status.Pending)
	gauge("dossier_degraded", "Things that weaken answers now.", int64(len(status.Degraded)))
	promhttp.HandlerFor(prometheus.Gatherers{m.registry, seen}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
