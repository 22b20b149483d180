package api

var cardRoutes = []route{
	to("POST", "/golden/cards", "proposeCard", "Propose a card", (*service).Propose),
	to("GET", "/golden/cards", "listCards", "List cards", (*service).Cards),
	to("GET", "/golden/cards/{id}", "getCard", "Read a card", (*service).Card),
	to("PUT", "/golden/cards/{id}", "editCard", "Propose a new version of a card", (*service).EditCard),
	to("POST", "/golden/cards/{id}/approve", "approveCard", "Approve a card's latest version", (*service).Approve),
	to("POST", "/golden/cards/{id}/reject", "rejectCard", "Reject a card's latest version", (*service).Reject),
	to("POST", "/golden/cards/{id}/retire", "retireCard", "Retire a card", (*service).Retire),
	to("GET", "/golden/cards/{id}/similar", "similarCards", "List the cards most like a card", (*service).SimilarCards),
	to("GET", "/golden/counts", "countCards", "Count cards by state", (*service).CardCounts),
	to("POST", "/golden/decisions", "decideCards", "Decide on many cards, with a result for each", (*service).Decide),
	to("GET", "/golden/profiles", "getProfiles", "Read an app's selector profiles", (*service).Profiles),
	to("PUT", "/golden/profiles", "setProfiles", "Replace an app's selector profiles", (*service).SetProfiles),
}
