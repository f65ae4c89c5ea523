// Package redact keeps the API keys in a URL out of messages.
package redact

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// URL returns a replacer that hides each part of a URL that may be a secret, as it was typed and decoded.
func URL(u *url.URL) *strings.Replacer {
	// Shorter parts of a path or query, such as "v2" or "rpc", are words that a message may need.
	const shortestKey = 6
	parts := strings.FieldsFunc(u.EscapedPath()+"/"+u.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })
	for _, part := range parts {
		inPath, _ := url.PathUnescape(part)
		inQuery, _ := url.QueryUnescape(part)
		parts = append(parts, inPath, inQuery)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestKey })
	if u.User != nil {
		password, _ := u.User.Password()
		parts = append(parts, u.User.Username(), password, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, part := range parts {
		if part != "" {
			pairs = append(pairs, part, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}
