package stripe

import (
	"slices"

	sdk "github.com/stripe/stripe-go/v85"
)

const pageSize = 100

// lister asks for the page that the parameters name.
type lister[T any] func(sdk.ListParams) *sdk.V1List[*T]

// onePage returns a page and the next one's cursor. An answer with no list in it is an error,
// where stripe-go would call it empty: an empty lookup permits another charge.
func onePage[T any](list lister[T], idOf func(*T) string, cursor string) (items []*T, next string, err error) {
	// stripe-go panics on a list that holds a null.
	defer func() {
		if recover() != nil {
			items, next, err = nil, "", errMalformed
		}
	}()

	params := sdk.ListParams{Limit: new(int64(pageSize))}
	if cursor != "" {
		params.StartingAfter = &cursor
	}

	page := list(params)
	if err := page.Err(); err != nil {
		return nil, "", err
	}

	items = page.Data()
	if items == nil {
		return nil, "", errMalformed
	}

	if !page.Meta().HasMore {
		return items, "", nil
	}

	if len(items) == 0 {
		return nil, "", errMalformed
	}

	next = idOf(items[len(items)-1])
	if next == "" || next == cursor {
		return nil, "", errMalformed
	}

	return items, next, nil
}

// everyPage returns the whole list, oldest first.
func everyPage[T any](list lister[T], idOf func(*T) string) ([]*T, error) {
	var (
		all    []*T
		cursor string
	)

	for {
		items, next, err := onePage(list, idOf, cursor)
		if err != nil {
			return nil, err
		}

		all = append(all, items...)

		if cursor = next; cursor == "" {
			slices.Reverse(all)
			return all, nil
		}
	}
}
