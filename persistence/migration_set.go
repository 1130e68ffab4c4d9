package persistence

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
)

var setName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// migrationSet is a named set of migrations in one dialect, oldest first.
type migrationSet struct {
	name       string
	migrations []migration
}

type migration struct {
	file       string
	version    int64
	statements []string
}

func (set migrationSet) table() string { return set.name + "_migrations" }

func (set migrationSet) latest() int64 { return set.migrations[len(set.migrations)-1].version }

func readMigrations(name string, files fs.FS, dialect Dialect) (migrationSet, error) {
	set := migrationSet{name: name}
	if !setName.MatchString(name) {
		return set, fmt.Errorf("the name of a set of migrations must match %s, and %q does not", setName, name)
	}

	err := fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".sql" {
			return err
		}

		read, err := readMigration(files, file, dialect)
		set.migrations = append(set.migrations, read)

		return err
	})
	if err != nil {
		return set, fmt.Errorf("the %s migrations: %w", name, err)
	}
	if len(set.migrations) == 0 {
		return set, fmt.Errorf("the %s migrations hold no .sql file", name)
	}

	slices.SortFunc(set.migrations, func(a, b migration) int { return cmp.Compare(a.version, b.version) })

	return set, nil
}

func readMigration(files fs.FS, file string, dialect Dialect) (migration, error) {
	version, err := goose.NumericComponent(file)
	if err != nil {
		return migration{}, fmt.Errorf("%s: %w", file, err)
	}

	source, err := template.New(path.Base(file)).Option("missingkey=error").Funcs(columnTypes(dialect)).ParseFS(files, file)
	if err != nil {
		return migration{}, err
	}

	var text strings.Builder
	if err := source.Execute(&text, map[string]bool{"MySQL": dialect == MySQL, "SQLite": dialect == SQLite}); err != nil {
		return migration{}, err
	}

	return migration{file: file, version: version, statements: splitStatements(text.String())}, nil
}

func columnTypes(dialect Dialect) template.FuncMap {
	const bytesPerCharacter = 4
	const mysqlTable = "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci"

	either := func(sqlite, mysql string) string {
		if dialect == MySQL {
			return mysql
		}

		return sqlite
	}

	return template.FuncMap{
		// No collation that MySQL and MariaDB share tells "a" from "a ".
		"key":    func(n int) string { return either("TEXT", fmt.Sprintf("VARBINARY(%d)", n*bytesPerCharacter)) },
		"string": func(n int) string { return either("TEXT", fmt.Sprintf("VARCHAR(%d)", n)) },
		"text":   func() string { return either("TEXT", "LONGTEXT") },
		"blob":   func() string { return either("BLOB", "LONGBLOB") },
		"serial": func() string {
			return either("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY")
		},
		"table":     func() string { return either("", mysqlTable) },
		"clustered": func() string { return either("WITHOUT ROWID", mysqlTable) },
	}
}

// splitStatements follows goose's conventions for a file, and leaves out a Down section.
func splitStatements(text string) []string {
	text, _, _ = strings.Cut(text, "-- +goose Down")

	var (
		statements []string
		current    string
		inBlock    bool
	)
	finish := func() {
		if current != "" {
			statements, current = append(statements, current), ""
		}
	}

	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "--")
		code = strings.TrimSpace(code)

		switch {
		case strings.Contains(line, "+goose StatementBegin"):
			inBlock = true
		case strings.Contains(line, "+goose StatementEnd"):
			inBlock = false
			finish()
		case code != "":
			current += line
			if !inBlock && strings.HasSuffix(code, ";") {
				finish()
			}
		}
	}
	finish()

	return statements
}

// forGoose wraps the statements as functions, because goose would stop at one that is already done.
func (set migrationSet) forGoose(dialect Dialect) []*goose.Migration {
	wrapped := make([]*goose.Migration, len(set.migrations))

	for i, m := range set.migrations {
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error { return m.apply(ctx, tx) }}
		if dialect == MySQL {
			up = &goose.GoFunc{RunDB: func(ctx context.Context, pool *sql.DB) error { return m.apply(ctx, pool) }}
		}
		wrapped[i] = goose.NewGoMigration(m.version, up, nil)
	}

	return wrapped
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func (m migration) apply(ctx context.Context, on executor) error {
	for i, statement := range m.statements {
		if _, err := on.ExecContext(ctx, statement); err != nil && !alreadyDone(err) {
			return fmt.Errorf("statement %d of %s: %w", i+1, m.file, err)
		}
	}

	return nil
}
