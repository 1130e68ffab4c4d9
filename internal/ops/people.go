package ops

import (
	"context"

	"github.com/tranche-billing/tranche/internal/auth"
)

// People has the operations on users and API keys. They are all for admins.
type People struct {
	service *Service
	auth    *auth.Service
}

// People returns the operations on the users and keys that accounts keeps.
func (s *Service) People(accounts *auth.Service) People { return People{service: s, auth: accounts} }

// administer checks the role before it looks for a stored answer, so that a key replays nothing to others.
func administer[I, A any](
	ctx context.Context, s *Service, action, target, reason string, input I, write func(context.Context) (A, error),
) (none A, err error) {
	if _, err := auth.Require(ctx, auth.Admin); err != nil {
		return none, err
	}

	var c check
	if c.reason(reason); c.problems != nil {
		return none, c.problems
	}

	return Once(ctx, s, action, target, input, write)
}

// UserInput asks for a user.
type UserInput struct {
	Email    string    `json:"email" example:"ops@example.com"`
	Name     string    `json:"name,omitempty"`
	Role     auth.Role `json:"role" enum:"viewer,operator,admin"`
	Password string    `json:"password,omitempty" doc:"At least 12 characters. Without one, the user signs in through OIDC."`
	Reason   string    `json:"reason,omitempty" doc:"Kept in the audit trail."`
}

// AddUser adds a user.
func (p People) AddUser(ctx context.Context, input UserInput) (auth.User, error) {
	user := auth.NewUser{Email: input.Email, Name: input.Name, Role: input.Role, Password: input.Password, Reason: input.Reason}

	// A request's hash is quick to compute, so it must not be one of the password.
	input.Password = ""

	return administer(ctx, p.service, "user.create", "", input.Reason, input, func(ctx context.Context) (auth.User, error) {
		return p.auth.AddUser(ctx, user)
	})
}

// UserUpdate sets the details that are given.
type UserUpdate struct {
	Name     *string    `json:"name,omitempty"`
	Role     *auth.Role `json:"role,omitempty" enum:"viewer,operator,admin"`
	Disabled *bool      `json:"disabled,omitempty"`
	Password *string    `json:"password,omitempty" doc:"At least 12 characters. It ends the user's sessions."`
	Reason   string     `json:"reason,omitempty" doc:"Kept in the audit trail."`
	Revision int64      `json:"revision,omitempty" doc:"Refuse the change unless this is still the revision."`
}

// UpdateUser changes a user.
func (p People) UpdateUser(ctx context.Context, id string, input UserUpdate) (auth.User, error) {
	change := auth.UserChange(input)
	if input.Password != nil {
		input.Password = new("")
	}

	return administer(ctx, p.service, "user.update", id, input.Reason, input, func(ctx context.Context) (auth.User, error) {
		return p.auth.ChangeUser(ctx, id, change)
	})
}

// KeyInput asks for an API key.
type KeyInput struct {
	Name   string    `json:"name" doc:"What will use it. The audit trail shows this name." example:"Shop"`
	Role   auth.Role `json:"role" enum:"viewer,operator,admin"`
	Reason string    `json:"reason,omitempty" doc:"Kept in the audit trail."`
}

// MadeKey is a new API key.
type MadeKey struct {
	auth.Key
	Secret string `json:"secret,omitempty" doc:"Given once. It is not stored, so a replay under an Idempotency-Key lacks it."`
}

// MakeKey makes an API key.
func (p People) MakeKey(ctx context.Context, input KeyInput) (MadeKey, error) {
	var made MadeKey

	key, err := administer(ctx, p.service, "key.create", "", input.Reason, input, func(ctx context.Context) (_ auth.Key, err error) {
		made.Key, made.Secret, err = p.auth.MakeKey(ctx, input.Name, input.Role, input.Reason)

		return made.Key, err
	})
	if err != nil || key.ID != made.ID {
		return MadeKey{Key: key}, err
	}

	return made, nil
}

// RevokeKey stops an API key on every node.
func (p People) RevokeKey(ctx context.Context, id string, input Remark) (auth.Key, error) {
	return administer(ctx, p.service, "key.revoke", id, input.Reason, input, func(ctx context.Context) (auth.Key, error) {
		return p.auth.RevokeKey(ctx, id, input.Reason)
	})
}
