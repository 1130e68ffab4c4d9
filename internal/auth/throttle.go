package auth

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const (
	throttleWindow  = 15 * time.Minute
	triesPerAccount = 10
	triesPerAddress = 50
)

// ErrThrottled means that sign-in has failed too often for an account or from an address.
var ErrThrottled = errors.New("too many failed sign-ins: try again in 15 minutes")

type triesRow struct {
	Digest    string `gorm:"primaryKey"`
	Tries     int
	ExpiresAt int64
}

func (triesRow) TableName() string { return "auth_tries" }

// limit is one counter of tries. It is kept under a digest, since people mistype passwords into
// the email field.
type limit struct {
	digest string
	tries  int
}

func accountLimit(email string) limit   { return limit{digest("account " + email), triesPerAccount} }
func addressLimit(address string) limit { return limit{digest("address " + address), triesPerAddress} }

// CheckPassword returns the user whose email and password these are, or [ErrSignIn] or
// [ErrThrottled]. The address is the client's.
func (s *Service) CheckPassword(ctx context.Context, email, password, address string) (Principal, error) {
	email = foldEmail(email)

	return s.throttled(ctx, []limit{addressLimit(address), accountLimit(email)}, func() (Principal, error) {
		user, err := s.findUser(ctx, "email = ? AND NOT disabled", email)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return Principal{}, err
		}
		if !passwordMatches(user.PasswordHash, password) {
			return Principal{}, ErrSignIn
		}

		return user.principal(), nil
	})
}

// CheckKey is [Service.Authenticate] for a sign-in form: it is throttled by the client's address.
func (s *Service) CheckKey(ctx context.Context, secret, address string) (Principal, error) {
	return s.throttled(ctx, []limit{addressLimit(address)}, func() (Principal, error) {
		return s.Authenticate(ctx, secret)
	})
}

// throttled counts a try before it runs check, so that guesses sent together are all counted,
// and gives the try back if it succeeds.
func (s *Service) throttled(ctx context.Context, limits []limit, check func() (Principal, error)) (Principal, error) {
	if err := s.db.Write(ctx, func(_ context.Context, tx *gorm.DB) error { return s.takeTry(tx, limits) }); err != nil {
		return Principal{}, err
	}

	principal, err := check()
	if err != nil {
		return Principal{}, err
	}

	return principal, s.db.Write(ctx, func(_ context.Context, tx *gorm.DB) error {
		for _, l := range limits {
			err := tx.Model(&triesRow{}).Where("digest = ? AND tries > 0", l.digest).Update("tries", gorm.Expr("tries - 1")).Error
			if err != nil {
				return err
			}
		}

		return nil
	})
}

func (s *Service) takeTry(tx *gorm.DB, limits []limit) error {
	now := s.now()
	if err := tx.Where("expires_at <= ?", now.UnixMicro()).Delete(&triesRow{}).Error; err != nil {
		return err
	}

	for _, l := range limits {
		row := triesRow{Digest: l.digest, ExpiresAt: now.Add(throttleWindow).UnixMicro()}
		if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error; err != nil {
			return err
		}

		taken := tx.Model(&triesRow{}).Where("digest = ? AND tries < ?", l.digest, l.tries).Update("tries", gorm.Expr("tries + 1"))
		if taken.Error != nil {
			return taken.Error
		}
		if taken.RowsAffected == 0 {
			return ErrThrottled
		}
	}

	return nil
}
