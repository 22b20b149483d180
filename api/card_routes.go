package api

var cardRoutes = []route{
	to("POST", "/golden/cards", "proposeCard", "Propose a card", (*service).Propose),
	to("GET", "/golden/cards", "listCards", "List cards", (*service).Cards),
	to("GET", "/golden/cards/{id}", "getCard", "Read a card", (*service).Card),
	to("PUT", "/golden/cards/{id}", "editCard", "Propose a new version of a card", (*service).EditCard),
	to("POST", "/golden/cards/{id}/approve", "approveCard", "Approve a card's latest version", (*service).Approve),
	to("POST", "/golden/cards/{id}/reject", "rejectCard", "Reject a card's latest version", (*service).Reject),
	to("POST", "/golden/cards/{id}/retire", "retireCard", "Retire a card", (*service).Retire),
}
