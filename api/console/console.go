// Package console holds the pages where people review cards and read bundles,
// traces and memory. They are plain modules that call the HTTP API, and hold no
// data of their own. Nothing is loaded from elsewhere, and no text becomes markup.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed static
var static embed.FS

// Trusted Types, with no policy allowed, make the browser refuse innerHTML and its like.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Windows takes media types from its registry, where that of .js is often wrong.
var mediaTypes = map[string]string{
	"":     "text/html; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml",
}

// Files serves the console, with its page at the root.
func Files() http.Handler {
	files, _ := fs.Sub(static, "static") // fails only for a malformed name
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", mediaTypes[path.Ext(r.URL.Path)])
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		http.FileServerFS(files).ServeHTTP(w, r)
	})
}
