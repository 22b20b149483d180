package redact

import "strings"

// shape describes keys that announce themselves with a prefix.
type shape struct {
	prefixes string // separated by spaces
	least    int    // bytes after the prefix
	body     func(byte) bool
}

func shapeRules() []rule {
	inPath := func(c byte) bool { return isBase64URL(c) || c == '/' }
	rules := []rule{
		{".eyJ", webToken},
		{"-----BEGIN ", privateKey},
		{"AKIA", awsKeyID}, {"ASIA", awsKeyID}, {"ABIA", awsKeyID}, {"ACCA", awsKeyID},
		{":AA", telegramToken},
	}
	for _, sh := range []shape{
		{"dsr_", 26, isAlphanumeric},                                                  // Dossier
		{"sk-", 20, isBase64URL},                                                      // OpenAI, Anthropic, OpenRouter, DeepSeek
		{"gsk_ xai- pplx- r8_ hf_ api_org_", 30, isAlphanumeric},                      // Groq, xAI, Perplexity, Replicate, Hugging Face
		{"nvapi- lsv2_ pcsk_ tvly-", 30, isBase64URL},                                 // NVIDIA, LangSmith, Pinecone, Tavily
		{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 20, isBase64URL},                     // GitHub
		{"glpat- glptt- glrt- gldt- glsa_", 20, isDotted},                             // GitLab, Grafana
		{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", 10, isBase64URL},          // Slack
		{"sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 10, isBase64},                  // Stripe
		{"AIza GOCSPX-", 28, isBase64URL},                                             // Google
		{"ya29. SG. hvs. hvb. dp.pt. dp.st.", 40, isDotted},                           // Google, SendGrid, Vault, Doppler
		{"npm_ dop_v1_ doo_v1_ shpat_ shpss_ lin_api_ ntn_ sbp_", 32, isAlphanumeric}, // npm, DigitalOcean, Shopify, Linear, Notion, Supabase
		{"pypi-AgE dckr_pat_ rubygems_ tskey- PMAK- ATATT3", 24, isBase64URL},         // PyPI, Docker, RubyGems, Tailscale, Postman, Atlassian
		{"glc_ sntrys_ sntryu_ AGE-SECRET-KEY-", 32, isBase64},                        // Grafana, Sentry, age
		{"dapi", 32, isHex}, // Databricks
		{"hooks.slack.com/services/ discord.com/api/webhooks/", 30, inPath},
	} {
		for prefix := range strings.FieldsSeq(sh.prefixes) {
			rules = append(rules, rule{prefix, func(s string, at int) span { return sh.find(s, at, at+len(prefix)) }})
		}
	}
	return rules
}

// sample is how much of a candidate is examined, which keeps a run of near misses linear.
const sample = 128

func (sh shape) find(s string, at, bodyAt int) span {
	// Short prefixes such as "sk-" also end ordinary words; those with "_" do not.
	if s[bodyAt-1] != '_' && !startsWord(s, at) {
		return span{}
	}
	body := s[bodyAt:skip(s[:min(bodyAt+sample, len(s))], bodyAt, sh.body)]
	if len(body) < sh.least || !isGenerated(body) {
		return span{}
	}
	return span{at, skipBack(s, skip(s, bodyAt, sh.body), func(c byte) bool { return c == '.' })}
}

// isGenerated tells a key's body from words joined by hyphens, as in "sk-learn-model-selection".
func isGenerated(body string) bool {
	return longestRun(body, isAlphanumeric) >= min(len(body), 18) || longestRun(body, isDigit) >= 10 ||
		has(body, isDigit) && has(body, isUpper) && has(body, isLower)
}

func awsKeyID(s string, at int) span {
	end := skip(s[:min(at+21, len(s))], at, isAlphanumeric)
	if end-at != 20 || has(s[at:end], isLower) || !startsWord(s, at) {
		return span{}
	}
	return span{at, end}
}

// webToken finds a JWT from the dot before its payload.
func webToken(s string, dot int) span {
	start := skipBack(s, dot, isBase64URL)
	header := strings.Index(s[start:dot], "eyJ")
	if header < 0 {
		return span{}
	}
	end := skip(s, dot+1, isBase64URL)
	if strings.HasPrefix(s[end:], ".") {
		end = skip(s, end+1, isBase64URL)
	}
	return span{start + header, end}
}

func telegramToken(s string, colon int) span {
	start, end := skipBack(s, colon, isDigit), skip(s, colon+1, isBase64URL)
	if colon-start < 8 || end-colon-1 != 35 {
		return span{}
	}
	return span{start, end}
}

// privateKey finds a PEM or PGP private key, even one that is cut short. Its first line
// alone, as code and error messages quote it, is no secret.
func privateKey(s string, at int) span {
	const dashes = "-----"
	label, rest, _ := strings.Cut(s[at+len(dashes):], dashes)
	if len(label) > 64 || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	body, after, _ := strings.Cut(rest, dashes)
	if closing := "END" + strings.TrimPrefix(label, "BEGIN") + dashes; strings.HasPrefix(after, closing) &&
		(longestRun(body, isBase64) >= 16 || !has(body, isQuote)) {
		return span{at, len(s) - len(after) + len(closing)}
	}
	end := 0
	for from := 0; from < len(body) && from-end < sample; {
		to := skip(body, from, isBase64)
		if to-from >= 16 {
			end = to
		}
		from = to + 1
	}
	if end == 0 {
		return span{}
	}
	return span{at, len(s) - len(rest) + end}
}
