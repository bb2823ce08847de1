version: 1
name: database migrations
# Every framework has its own command, so words are all there is to go by.
migrations:
  words: [migrat, flyway, liquibase, alembic]
  waiting-names: [wait]
  waiting-words: [wait, check, until]
  waiting-flags: [--check]
  url-schemes: ["postgres://", "postgresql://", "mysql://", "mariadb://", "mongodb://", "sqlserver://", "clickhouse://"]
  host-variables: [PGHOST, DB_HOST, DATABASE_HOST, POSTGRES_HOST, POSTGRESQL_HOST, MYSQL_HOST]
