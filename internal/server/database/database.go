package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/riverqueue/river"
)

// DB is an open, migrated database.
type DB interface {
	// Query calls row for each row of the result. The function must not use the database.
	Query(ctx context.Context, row func(Scanner) error, query string, args ...any) error
	// Write runs do in a transaction. Writers take turns, across replicas too, so what do reads stays true until it
	// returns.
	Write(ctx context.Context, do func(Tx) error) error
	// River returns a client for River's tables in this database.
	River(config *river.Config) (River, error)
	Close() error
}

// Tx is a write transaction.
type Tx interface {
	Querier
	// Exec returns the number of rows that the statement changed.
	Exec(ctx context.Context, query string, args ...any) (int64, error)
	// Send is Exec without the wait for an answer, which over a network is most of a statement's time.
	// Statements keep their order, and a later call or the commit may be the one to fail.
	Send(ctx context.Context, query string, args ...any) error
	// QueryIn is Query for a statement whose only parameter is a list, written as IN ($1).
	QueryIn(ctx context.Context, row func(Scanner) error, query string, list []string) error
}

// Querier is a DB or a Tx.
type Querier interface {
	Query(ctx context.Context, row func(Scanner) error, query string, args ...any) error
}

// Scanner is one row of a result.
type Scanner interface {
	Scan(into ...any) error
}

// River is a River client without its driver's type parameter.
type River interface {
	Start(ctx context.Context) error
	Stopped() <-chan struct{}
	// InsertIn adds jobs that commit or roll back with tx.
	InsertIn(ctx context.Context, tx Tx, jobs []river.InsertManyParams) error
}

// backend is what differs between the two databases when they are migrated.
type backend interface {
	DB
	migrateRiver(ctx context.Context) error
	// serialKey is the type of a primary key that counts up and never reuses a number.
	serialKey() string
}

// Open opens a postgres:// URL or a file path, and brings the schema up to date.
func Open(ctx context.Context, address string) (DB, error) {
	db, err := connect(ctx, address)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, db); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("can't prepare the database %s: %w", Describe(address), err)
	}
	return db, nil
}

func connect(ctx context.Context, address string) (backend, error) {
	switch {
	case IsPostgres(address):
		return openPostgres(ctx, address)
	case address == "" || strings.Contains(address, "://"):
		return nil, errors.New("the database must be a file path or a postgres:// URL")
	default:
		return openSQLite(address)
	}
}

// IsPostgres reports whether address names a PostgreSQL database rather than a file.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// Describe names a database in a message. A URL is never repeated, since it may hold a password.
func Describe(address string) string {
	if IsPostgres(address) {
		return "on PostgreSQL"
	}
	return address
}

// Row scans the result's only row into the pointers, and reports whether there was one.
func Row(ctx context.Context, from Querier, into []any, query string, args ...any) (found bool, err error) {
	err = from.Query(ctx, func(row Scanner) error {
		found = true
		return row.Scan(into...)
	}, query, args...)
	return found, err
}

// Text makes untrusted text storable: PostgreSQL refuses NUL bytes and invalid UTF-8.
func Text(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
