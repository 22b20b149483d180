package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/dossier/dossier/record"
)

// ownOrigin refuses what another site's page asks of a browser. Under DNS rebinding such a
// page is of the same origin, and only the Host header gives it away.
func ownOrigin(hosts []string) func(http.Handler) http.Handler {
	known := []string{"localhost"}
	for _, host := range hosts {
		known = append(known, hostName(host))
	}
	protection := http.NewCrossOriginProtection()
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch name := hostName(r.Host); {
			case !slices.Contains(known, name) && !isAddress(name):
				refuse(record.CodeForbidden, "the Host header is not a name of this server; start it with --host NAME")(w, r)
			// The check lets every GET through, so it is asked as if of a POST.
			case !followsLink(r) && protection.Check(&http.Request{Method: http.MethodPost, Host: r.Host, Header: r.Header}) != nil:
				refuse(record.CodeForbidden, "the request comes from a page of another origin; call from a server, or use the console")(w, r)
			default:
				next.ServeHTTP(w, r)
			}
		})
	}
}

func hostName(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// isAddress reports whether a host is an IP address, which no one can rebind.
func isAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// followsLink reports whether a person is opening a page. The site that linked to it sees nothing.
func followsLink(r *http.Request) bool {
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
}
