package selector

import (
	"regexp"
	"strings"
	"sync"
)

// causes holds the ways in which programs word the commonest causes of failure. Shared words cannot
// tell a cause from its object: "timeout on orders" is like "query timed out", and unlike "denied on orders".
var causes = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, wordings := range []string{
		`time[ds]?[ -]?out|deadline|took too long|超时`,
		`denied|forbidden|unauthori[sz]ed|not (permitted|allowed|authori[sz]ed)|permission|privilege|authentication|\b(eacces|eperm|40[13])\b|权限`,
		`not ?found|no such|not exist|n't exist|missing|undefined|undeclared|not (defined|declared)|no module|keyerror|(cannot|can't|could not|unable to) (find|import|locate|resolve)|\b(enoent|404)\b|不存在|找不到`,
		`connection (was )?(refused|reset|closed|lost)|(cannot|can't|could not|unable to|failed to) connect|unreachable|unavailable|broken pipe|\b(econn\w+|50[23])\b|连接失败`,
		`no space|disk (is )?full|out of (disk|space)|\benospc\b|空间不足`,
		`out ?of ?memory|memoryerror|cannot allocate|\b(oom\w*|enomem)\b|内存不足`,
		`rate[ -]?limit|too many requests|throttl|quota|\b429\b|限流`,
		`duplicate|already exists|unique constraint|redeclared|redefinition|已存在`,
		`deadlock|is locked|lock (wait|timeout)|obtain lock|死锁`,
		`certificate|x509|证书`,
		`syntax ?error|invalid syntax|parse error|malformed|unexpected token|语法错误`,
	} {
		patterns = append(patterns, regexp.MustCompile(wordings))
	}
	return patterns
})

func causesIn(message string) (named uint) {
	message = strings.ToLower(message)
	for i, pattern := range causes() {
		if pattern.MatchString(message) {
			named |= 1 << i
		}
	}
	return named
}
