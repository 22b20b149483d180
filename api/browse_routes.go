package api

var browseRoutes = []route{
	to("GET", "/caller", "getCaller", "Say who is calling, and what they may do", (*service).Caller),
	to("GET", "/apps", "listApps", "List apps", (*service).Apps),
	to("GET", "/scopes", "listScopes", "List an app's scopes", (*service).Scopes),
	to("GET", "/evidence/traces", "listTraces", "List a scope's traces", (*service).Traces),
	to("GET", "/evidence/outline", "getOutline", "Give a trace's steps, cycles and decisions", (*service).Outline),
	to("GET", "/evidence/facts", "listFacts", "List a trace's facts", (*service).Facts),
	to("GET", "/evidence/bundles", "listBundles", "List a scope's stored bundles", (*service).Bundles),
}
