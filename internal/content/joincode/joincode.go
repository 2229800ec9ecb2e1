// Package joincode knows how a room's join code is written: BELL-XXXX-XX-ROLE.
package joincode

import "strings"

// Alphabet has no character that is easily taken for another.
const Alphabet = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"

const maxLength = 44

// Tidy gives a code as it is stored, however it was typed. A link stands for its code.
func Tidy(typed string) string {
	code := strings.Join(strings.Fields(typed), "")
	if end := strings.IndexAny(code, "?#"); end >= 0 {
		code = code[:end]
	}
	code = strings.TrimRight(code, "/")
	return strings.ReplaceAll(strings.ToUpper(code[strings.LastIndex(code, "/")+1:]), "_", "-")
}

// IsWellFormed reports whether a tidy text could be a code.
func IsWellFormed(code string) bool {
	parts := strings.SplitN(code, "-", 4)
	return len(parts) == 4 && len(code) <= maxLength && parts[0] == "BELL" &&
		len(parts[1]) == 4 && len(parts[2]) == 2 && strings.Trim(parts[1]+parts[2], Alphabet) == "" &&
		parts[3] != "" && strings.Trim(parts[3], "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") == ""
}
