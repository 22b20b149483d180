package words

import "strings"

var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those some any each every all both either neither other another such same own
		i me my mine myself we us our ours ourselves you your yours yourself yourselves
		he him his himself she her hers herself it its itself they them their theirs themselves
		what which who whom whose when where why how whether
		am is are was were be been being have has had having do does did doing
		will would shall should can cannot could might must
		and or but nor if then else so than because as while until although though
		of at by for with about against between into onto through during before after above below
		to from in on over under within upon via per
		again further once here there more most many much few no not only too very just also ever please`) {
		set[word] = true
	}
	return set
}()

// irregular maps the forms that a stemmer cannot reach. Those that are also
// other words (left, saw, rose, bit, ground) are not among them.
var irregular = func() map[string]string {
	forms := map[string]string{}
	for family := range strings.FieldsSeq(`
		become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught
		choose:chose:chosen come:came deal:dealt draw:drew:drawn drink:drank drive:drove:driven eat:ate:eaten
		fall:fell:fallen feed:fed feel:felt fight:fought find:found fly:flew:flown forget:forgot:forgotten
		freeze:froze:frozen get:got:gotten give:gave:given go:went:gone:goes grow:grew:grown hang:hung hear:heard
		hide:hid:hidden hold:held keep:kept know:knew:known lead:led learn:learnt lend:lent lose:lost make:made
		mean:meant meet:met pay:paid ride:rode:ridden run:ran say:said see:seen seek:sought sell:sold send:sent
		shoot:shot show:shown sing:sang:sung sit:sat sleep:slept speak:spoke:spoken spend:spent stand:stood
		steal:stole:stolen stick:stuck swim:swam take:took:taken teach:taught tell:told think:thought
		throw:threw:thrown understand:understood wake:woke:woken wear:wore:worn win:won write:wrote:written
		child:children foot:feet man:men mouse:mice tooth:teeth wife:wives woman:women index:indices`) {
		regular, others, _ := strings.Cut(family, ":")
		for form := range strings.SplitSeq(others, ":") {
			forms[form] = regular
		}
	}
	return forms
}()
