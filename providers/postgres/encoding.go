package postgres

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// ianaNames turns PostgreSQL's name of an encoding into IANA's.
var ianaNames = strings.NewReplacer("LATIN7", "ISO-8859-13", "LATIN9", "ISO-8859-15", "WIN866", "IBM866",
	"WIN", "windows-", "KOI8", "KOI8-", "SJIS", "Shift_JIS", "UHC", "EUC-KR", "EUC_CN", "GBK", "_", "-")

// charset converts between Keyplan's UTF-8 and a session's client_encoding. The zero value
// leaves bytes as they are.
type charset struct{ encoding encoding.Encoding }

func charsetOf(clientEncoding string) (charset, error) {
	if clientEncoding == "UTF8" || clientEncoding == "SQL_ASCII" || clientEncoding == "" {
		return charset{}, nil
	}
	found, _ := ianaindex.IANA.Encoding(ianaNames.Replace(clientEncoding))
	if found == nil {
		return charset{}, providers.Errorf(providers.CodeUnsupported,
			"Keyplan cannot convert the client_encoding %s. Connect again with another, such as UTF8.", texts.Name(clientEncoding))
	}
	return charset{found}, nil
}

func (c charset) encode(sql string) (string, error) {
	if c.encoding == nil {
		return sql, nil
	}
	encoded, err := c.encoding.NewEncoder().String(sql)
	if err != nil {
		return "", providers.Errorf(providers.CodeInvalid,
			"The statement holds a character that the session's client_encoding lacks, so it was not sent. Use client_encoding UTF8.")
	}
	return encoded, nil
}

func (c charset) decode(text string) string {
	if c.encoding == nil {
		return text
	}
	decoded, _ := c.encoding.NewDecoder().String(text)
	return decoded
}
