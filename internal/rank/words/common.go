package words

import "strings"

// IsCommon reports whether a term is so common in the language that sharing it
// says little. A large scope shows that by itself; a small one cannot.
func IsCommon(term string) bool {
	return common[term] || len(term) == 1 || strings.ContainsAny(term, commonCharacters)
}

// IsDate reports whether a term may be part of a date.
func IsDate(term string) bool {
	return dates[term] || len(term) <= 4 && strings.Trim(term, "0123456789") == "" || strings.ContainsAny(term, dateCharacters)
}

const (
	commonCharacters = "的了是在我你他她它们吗呢吧啊什么怎样哪谁这那有和与就不都也很还要会能可以把被给对为个些一多少几时候请"
	dateCharacters   = "年月日号周天昨今"
)

var common = stems(`
	able actually add ago already always anything anyone around ask away back bad become begin best better big bring
	call change check come consider continue create current day different down early easy end enough even everything example
	explain feel find first follow get give go good great happen hello help hey hi high important include
	instead keep kind know last late later least leave less let like likely little long look lot low make may maybe mean
	mention need never new next nice nothing now number off often ok okay old one open out part people place point possible
	provide put really recent remember remind right run say see seem set short show since small someone something start
	still stop sure take talk tell thank thing think three time today try turn two type up use used usually want way
	week well without work write year yes yet
	error fail failure pass problem issue result step task value data file path url expect got
	user assistant system agent tool human bot ai`)

var dates = stems(`
	january february march april may june july august september october november december
	jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
	spring summer autumn winter yesterday today tonight morning night day week weekend month quarter year
	last past previous ago two three four five six`)

func stems(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[stem(word)] = true
	}
	return set
}
