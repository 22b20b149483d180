package console_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/dossier/dossier/internal/servicetest"
)

// patience bounds a wait for the page. It is only ever used up by a test that fails.
const patience = 15 * time.Second

var (
	stopBrowser = func() {}
	// The tests share one browser. Each server has its own port, and so its own storage.
	browser = sync.OnceValues(startBrowser)
)

func TestMain(m *testing.M) {
	code := m.Run()
	stopBrowser()
	os.Exit(code)
}

func findChromium() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func startBrowser() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium()), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator) // it ends with the allocator
	stopBrowser = stop
	return ctx, chromedp.Do(ctx)
}

// tab is a browser tab on a server. A script error or a breach of the content policy fails the test.
type tab struct {
	*testing.T
	ctx    context.Context
	server *servicetest.Server
}

func openTab(t *testing.T, server *servicetest.Server) tab {
	t.Helper()
	if findChromium() == "" {
		t.Skip("the console's tests need chromium on PATH")
	}
	parent, err := browser()
	if err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(parent)
	p := tab{t, ctx, server}
	p.do(chromedp.EmulateViewport(1400, 900))
	var watchers sync.WaitGroup
	exceptions, entries := chromedp.Events(ctx, runtime.ExceptionThrown), chromedp.Events(ctx, log.EntryAdded)
	watchers.Go(func() {
		for e, err := range exceptions {
			if err == nil {
				t.Error(&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
			}
		}
	})
	watchers.Go(func() {
		for e, err := range entries {
			if err == nil && e.Entry.Source == "security" {
				t.Error(e.Entry.Text)
			}
		}
	})
	t.Cleanup(func() { closeTab(); watchers.Wait() })
	return p
}

// signedIn opens a tab by a sign-in link.
func signedIn(t *testing.T, server *servicetest.Server) tab {
	t.Helper()
	p := openTab(t, server)
	p.do(chromedp.Navigate(link(t, server)))
	p.sees("nav", "Review")
	return p
}

func link(t *testing.T, server *servicetest.Server) string {
	t.Helper()
	code, err := server.SignInCode(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return server.URL + "/console/#code=" + code
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// eval runs a script, whose %q verbs write strings.
func eval[T any](p tab, script string, args ...any) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](servicetest.Format(script, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatal(err)
	}
	return value
}

// until waits for a condition. It asks again if the page reloads meanwhile.
func (p tab) until(condition string, args ...any) {
	p.Helper()
	condition = servicetest.Format(condition, args...)
	script := "new Promise((done) => { const look = () => done(Boolean(" + condition + ")); requestAnimationFrame(look); })"
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if met, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](script, chromedp.EvalAwaitPromise)); met {
			return
		}
	}
	p.Fatalf("waited in vain for %s; the page says:\n%.3000s", condition, eval[string](p, "document.body.innerText"))
}

const find = "[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))"

// sees waits for an element that holds a text.
func (p tab) sees(selector, text string) {
	p.Helper()
	p.until(find, selector, text)
}

func (p tab) click(selector, text string) {
	p.Helper()
	p.sees(selector, text)
	eval[bool](p, "("+find+".click(), true)", selector, text)
}

// press sends each character with its key, as a keyboard does. chromedp.KeyEvent would type it even where the page takes the key.
func (p tab) press(characters string) {
	p.Helper()
	for _, c := range characters {
		_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: string(c), Text: string(c)})
		if err != nil {
			p.Fatal(err)
		}
	}
}

// strike presses a key that has a name, such as kb.Enter.
func (p tab) strike(key string, modifiers ...chromedp.Modifier) {
	p.Helper()
	p.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(modifiers...)))
}

// visit goes to a page of the console, and waits until all of it has loaded.
func (p tab) visit(address string) {
	p.Helper()
	eval[string](p, "location.hash = %q", "#/"+address)
	page, _, _ := strings.Cut(address, "?")
	p.until(`document.title.toLowerCase().startsWith(%q) && !document.querySelector(".loading")`, page)
}

func (p tab) texts(selector string) []string {
	p.Helper()
	return eval[[]string](p, "[...document.querySelectorAll(%q)].map((e) => e.textContent)", selector)
}

func (p tab) wants(selector string, want ...string) {
	p.Helper()
	if got := p.texts(selector); !slices.Equal(got, want) {
		p.Errorf("%s shows %q, want %q", selector, got, want)
	}
}
