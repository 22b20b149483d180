package llm

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/ollama/ollama/envconfig"

	"github.com/dossier/dossier/record"
)

// Provider is the protocol that a server speaks.
type Provider string

// The providers.
const (
	Ollama Provider = "ollama"
	OpenAI Provider = "openai"
)

const (
	// A server may have to load its model first.
	defaultTimeout = 2 * time.Minute
	openAIHost     = "api.openai.com"
	openAIKey      = "OPENAI_API_KEY"
)

var environmentName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// Profile says which model to call, and how.
type Profile struct {
	Provider Provider `json:"provider"`
	Model    string   `json:"model"`
	// BaseURL defaults to OLLAMA_HOST, or to OPENAI_BASE_URL and then OpenAI's own.
	BaseURL string `json:"base_url,omitempty"`
	// KeyEnv names the variable that holds the key. It defaults to OPENAI_API_KEY only
	// with OpenAI's default BaseURL, so that no other server is sent that key unasked.
	KeyEnv string `json:"key_env,omitempty"`
	// Timeout bounds a call with its retries. It defaults to two minutes.
	Timeout time.Duration `json:"timeout,omitzero"`
	// Temperature and MaxTokens, the longest reply, default to the server's.
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"max_tokens,omitzero"`
	Prices      Prices   `json:"prices,omitzero"`
}

// Prices are for a million tokens.
type Prices struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// ProfileOf reads ollama:MODEL or openai:MODEL. New checks the result.
func ProfileOf(spec string) Profile {
	provider, model, _ := strings.Cut(spec, ":")
	return Profile{Provider: Provider(provider), Model: model}
}

// Check reports the first field that is not valid. It does not read the environment.
func (p Profile) Check() error {
	switch {
	case p.BaseURL != "" && webAddress(p.BaseURL) == nil:
		return badAddress("base_url")
	case p.KeyEnv != "" && !environmentName.MatchString(p.KeyEnv):
		return record.Invalid("key_env", "is not the name of an environment variable; give the name, such as %s, and never the key", openAIKey)
	case p.Timeout < 0:
		return record.Invalid("timeout", "is negative; give a duration such as 30s")
	case p.Temperature != nil && (*p.Temperature < 0 || *p.Temperature > 2):
		return record.Invalid("temperature", "is out of range; use a number from 0 to 2")
	case p.Prices.Input < 0 || p.Prices.Output < 0:
		return record.Invalid("prices", "has a negative price; give what a million tokens cost")
	}
	return record.First(record.Require("provider", string(p.Provider)), record.CheckOneOf("provider", p.Provider, []Provider{Ollama, OpenAI}),
		record.Require("model", p.Model), record.CheckName("model", p.Model), record.CheckCount("max_tokens", p.MaxTokens, 10_000_000))
}

func (p Profile) endpoint() (base *url.URL, key string, err error) {
	if err := p.Check(); err != nil {
		return nil, "", err
	}
	keyEnv := p.KeyEnv
	switch {
	case p.BaseURL != "":
		base = webAddress(p.BaseURL)
	case p.Provider == Ollama:
		base = envconfig.Host()
	default:
		keyEnv = cmp.Or(keyEnv, openAIKey)
		if base = webAddress(cmp.Or(environment("OPENAI_BASE_URL"), "https://"+openAIHost+"/v1")); base == nil {
			return nil, "", badAddress("OPENAI_BASE_URL")
		}
	}
	if base.Host == openAIHost {
		keyEnv = cmp.Or(keyEnv, openAIKey)
	}
	if key = environment(keyEnv); key == "" && (p.KeyEnv != "" || base.Host == openAIHost) {
		return nil, "", record.Invalid(keyEnv, "is not set; put the model's key in that environment variable")
	}
	return base, key, nil
}

func environment(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func webAddress(text string) *url.URL {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	return address
}

func badAddress(field string) error {
	return record.Invalid(field, "is not a plain web address; write it as http://localhost:8080/v1, with no user or password")
}
