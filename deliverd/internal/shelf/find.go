package shelf

import (
	"context"

	"bellteam/internal/store/fts"
	"bellteam/internal/store/sqlite"
)

const (
	// PageSize is the most items that a search or a list gives.
	PageSize = 20
	// maxRanked bounds the time of a search for a common word: only the heaviest matches are ranked.
	maxRanked = 500
)

// Search gives the best matches by BM25, which the greatest weight doubles.
func (s *Shelf[T]) Search(ctx context.Context, query fts.Query) ([]T, error) {
	return s.find(ctx, `SELECT id FROM (
			SELECT rowid AS place, bm25(words, 4, 1, 0.3) AS score FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?
		) JOIN files USING (place) ORDER BY score * (20 + (place >> 32)), at DESC LIMIT ?`, query.Match(), maxRanked, PageSize)
}

// List gives a page of items, newest first.
func (s *Shelf[T]) List(ctx context.Context, offset int) (items []T, hasMore bool, err error) {
	items, err = s.find(ctx, `SELECT id FROM files WHERE listed ORDER BY at DESC, place DESC LIMIT ? OFFSET ?`, PageSize+1, offset)
	return items[:min(len(items), PageSize)], len(items) > PageSize, err
}

// Twin finds an item with the same words as the one given.
func (s *Shelf[T]) Twin(ctx context.Context, item T) (twin T, found bool, err error) {
	digest := item.Listing().digest()
	items, err := s.find(ctx, `SELECT id FROM files WHERE listed AND digest = ? LIMIT 1`, digest[:])
	if len(items) == 0 || items[0].Listing().digest() != digest {
		return twin, false, err
	}
	return items[0], true, nil
}

// find reads the files that a query names, so that nothing stale is ever shown. One that has gone
// or broken since the last scan is left for the next.
func (s *Shelf[T]) find(ctx context.Context, query string, args ...any) (items []T, err error) {
	ids, err := sqlite.All(ctx, s.db, sqlite.Column[string], query, args...)
	for _, id := range ids {
		if item, err := s.Get(id); err == nil && !item.Listing().Retired {
			items = append(items, item)
		}
	}
	return items, err
}
