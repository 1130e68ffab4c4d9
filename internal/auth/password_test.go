package auth

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHashOfAnotherCostStillMatches(t *testing.T) {
	hash := cost{memoryKiB: 64, passes: 1}.hash("an old password", []byte("its salt"))

	assert.True(t, passwordMatches(hash, "an old password"))
	assert.False(t, passwordMatches(hash, "another password"))
	assert.False(t, passwordMatches("", ""))
}
