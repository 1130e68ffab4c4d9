package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
)

const (
	minPasswordLength = 12
	maxPasswordLength = 256

	argonMemoryKiB = 19 * 1024
	argonPasses    = 2
	argonKeyBytes  = 32
)

// hashSlots bounds the memory that a burst of sign-ins can take.
var hashSlots = make(chan struct{}, 2)

func checkPassword(password string) error {
	if length := utf8.RuneCountInString(password); length < minPasswordLength || length > maxPasswordLength {
		return &FieldError{"password", fmt.Sprintf("must be %d to %d characters long", minPasswordLength, maxPasswordLength)}
	}

	return nil
}

func hashPassword(password string) string {
	return hashWithSalt(password, rand.Text())
}

// hashWithSalt writes an Argon2id hash in the PHC string format.
func hashWithSalt(password, salt string) string {
	hashSlots <- struct{}{}
	defer func() { <-hashSlots }()

	key := argon2.IDKey([]byte(password), []byte(salt), argonPasses, argonMemoryKiB, 1, argonKeyBytes)
	encode := base64.RawStdEncoding.EncodeToString

	return fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=1$%s$%s",
		argon2.Version, argonMemoryKiB, argonPasses, encode([]byte(salt)), encode(key))
}

// passwordMatches does the same work when there is no hash, so that its time does not tell
// whether an account exists.
func passwordMatches(hash, password string) bool {
	const saltField = 4

	var salt []byte
	if fields := strings.Split(hash, "$"); len(fields) > saltField {
		salt, _ = base64.RawStdEncoding.DecodeString(fields[saltField])
	}

	return subtle.ConstantTimeCompare([]byte(hashWithSalt(password, string(salt))), []byte(hash)) == 1
}
