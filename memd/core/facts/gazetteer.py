"""Well-known tools, by kind.

An entry is its canonical spelling, then its aliases after `|`. A spelling marked `?` is also an ordinary word
or a name, and counts only where the words around it show that the tool is meant.
"""

from typing import NamedTuple

_TOOLS = {
    "database": """PostgreSQL|Postgres|psql|pgsql, MySQL, MariaDB, SQLite|sqlite3, MongoDB|Mongo, Redis, Valkey,
        Memcached, ?Cassandra|Apache Cassandra, ScyllaDB, DynamoDB, CouchDB, Couchbase, CockroachDB, ClickHouse, DuckDB,
        ?Oracle|Oracle DB|Oracle Database, SQL Server|MSSQL, Db2, Neo4j, InfluxDB, TimescaleDB, Elasticsearch,
        OpenSearch, ?Snowflake, BigQuery, ?Redshift, Firestore, Supabase, PlanetScale, RocksDB, LevelDB, LMDB, etcd,
        HBase, ?Spanner, Bigtable, Cosmos DB|CosmosDB, ?Aurora, TiDB, SurrealDB, ArangoDB, RethinkDB, FoundationDB,
        ?Pinecone, Qdrant, Weaviate, Milvus, ChromaDB, LanceDB, pgvector, Turso, IndexedDB, QuestDB, YugabyteDB""",
    "language": """Python|python3, JavaScript|JS, TypeScript|TS, Java, Kotlin, Scala, ?Go|Golang, ?Rust, ?C, C++|cpp,
        C#|csharp, F#, ?Swift, Objective-C, ?Ruby, PHP, Perl, Lua, ?R, ?Julia, Haskell, OCaml, ?Elixir, Erlang, Clojure,
        ?Dart, ?Zig, ?Nim, ?Elm, Lisp, Fortran, COBOL, MATLAB, ?Groovy, ?Solidity, SQL, ?Bash, PowerShell, ?Gleam""",
    "framework": """?React|ReactJS|React.js, React Native, Vue|Vue.js|VueJS, ?Angular|AngularJS, Svelte, SvelteKit,
        Next.js|NextJS, Nuxt|Nuxt.js, ?Remix, ?Astro, SolidJS, ?Gatsby, ?Express|Express.js|ExpressJS, Fastify, Hono,
        NestJS|Nest.js, Django, ?Flask, FastAPI, Starlette, Litestar, ?Rails|Ruby on Rails, Laravel, Symfony,
        Spring Boot|?Spring, Quarkus, .NET|dotnet, ASP.NET, ?Phoenix, ?Gin, Axum, Actix, ?Flutter, ?Electron, Tauri, Qt,
        SwiftUI, ?Tailwind|Tailwind CSS|TailwindCSS, ?Bootstrap, htmx, PyTorch, TensorFlow, Keras, JAX, LangChain,
        ?Unity, Godot, ?Hugo, ?Jekyll, WordPress, Streamlit""",
    "library": """NumPy, ?pandas, Polars, SciPy, SymPy, scikit-learn|sklearn, Matplotlib, Pydantic, msgspec, structlog,
        httpx, aiohttp, asyncio, anyio, ?Celery, Sidekiq, BullMQ, jQuery, Redux, Zustand, Zod, Lodash, Axios, RxJS, SWR,
        TanStack Query|React Query, Recharts, Chart.js, D3|D3.js, shadcn/ui|shadcn, date-fns, Tokio, Serde, OpenCV,
        Alembic, Flyway, Liquibase, Argon2, bcrypt, OpenSSL, Sass|SCSS""",
    "orm": "SQLAlchemy, Prisma, ?Drizzle, TypeORM, Sequelize, ?Hibernate, Tortoise ORM, GORM, ?Diesel, ?Mongoose, Ecto",
    "runtime": "Node.js|NodeJS|?Node, Deno, ?Bun, JVM, PyPy, WebAssembly|wasm",
    "cloud": """AWS|Amazon Web Services, Google Cloud|GCP, Azure, Cloudflare, DigitalOcean|Digital Ocean, Hetzner,
        Linode, Heroku, Vercel, Netlify, Fly.io, ?Railway, ?Render, Firebase, S3, EC2, ECS, EKS, GKE, RDS, Fargate,
        AWS Lambda|?Lambda, Cloud Run, CloudFront""",
    "editor": """VS Code|VSCode|Visual Studio Code, Visual Studio, Vim, Neovim|nvim, Emacs, ?Helix, ?Zed, ?Cursor,
        Sublime Text|?Sublime, IntelliJ|IntelliJ IDEA, PyCharm, WebStorm, GoLand, Xcode, Android Studio, ?Eclipse""",
    "message broker": "Kafka, RabbitMQ, NATS, SQS, ActiveMQ, ZeroMQ, ?Pulsar, Redpanda, Kinesis, Mosquitto",
    "package manager": """npm, pnpm, ?Yarn, ?pip|pip3, pipx, ?uv, ?Poetry, Pipenv, Conda, ?Cargo, Homebrew, ?Composer,
        NuGet, Nix""",
    "build tool": """?Make, CMake, Bazel, Gradle, ?Maven, Webpack, Vite, esbuild, ?Rollup, Turborepo, ?Babel, ?Meson,
        GCC, ?Clang""",
    "test framework": """pytest, unittest, ?Jest, Vitest, ?Mocha, ?Cypress, ?Playwright, Selenium, JUnit, RSpec,
        PHPUnit, ?Hypothesis, tox""",
    "linter": "ESLint, ?Prettier, ?Biome, ?Ruff, ?Black, Flake8, Pylint, mypy, Pyright, isort, Clippy, RuboCop",
    "ci": "GitHub Actions, GitLab CI, ?Jenkins, CircleCI, Travis CI, Buildkite, Argo CD|ArgoCD, TeamCity",
    "infrastructure": """Docker, Docker Compose|docker-compose, Podman, Kubernetes|k8s|kubectl, ?Helm, Terraform,
        OpenTofu, Pulumi, Ansible, ?Nomad, ?Vault, systemd, Keycloak, Auth0, ?Airflow, dbt, ?Spark|PySpark""",
    "web server": "nginx, ?Caddy, Traefik, HAProxy, ?Envoy, Uvicorn, Gunicorn, Tomcat",
    "version control": "Git, ?Mercurial, SVN, GitHub, GitLab, Bitbucket",
    "monitoring": "Prometheus, Grafana, Datadog, ?Sentry, OpenTelemetry, New Relic, Splunk, PagerDuty",
    "operating system": "Linux, Ubuntu, Debian, ?Fedora, Arch Linux, NixOS, macOS, ?Windows, FreeBSD, Android, iOS",
    "browser": "Firefox, ?Chrome, Chromium, ?Safari, Internet Explorer",
    "shell": "zsh, tmux, Nushell",
    "protocol": "GraphQL, gRPC, tRPC, ?REST, WebSocket|WebSockets, Protobuf, MQTT, OAuth|OAuth2, JWT|JWTs, OpenAPI",
    "service": "?Stripe, PayPal, Twilio, SendGrid, ?Slack, Jira, ?Notion, ?Linear, Figma, Algolia, Meilisearch",
    "agent": "Claude Code, ?Codex, Gemini CLI, Copilot, Aider",
}
# What people call each kind, in the singular.
_KIND_NAMES = {
    "database": "database, db, datastore, data store, dbms, database engine, database system",
    "language": "language, programming language",
    "framework": "framework, web framework",
    "library": "library, lib",
    "orm": "orm",
    "runtime": "runtime",
    "cloud": "cloud, cloud provider, cloud platform, cloud service, hosting provider, hosting",
    "editor": "editor, ide, text editor, code editor",
    "message broker": "message broker, broker, message queue, queue, message bus",
    "package manager": "package manager",
    "build tool": "build tool, build system, bundler, compiler",
    "test framework": "test framework, testing framework, test runner, testing tool, testing library",
    "linter": "linter, formatter, type checker",
    "ci": "ci, ci system, ci provider, ci tool",
    "infrastructure": "infrastructure, infrastructure tool, orchestrator",
    "web server": "web server, reverse proxy",
    "version control": "version control, version control system, vcs",
    "monitoring": "monitoring, monitoring tool, observability",
    "operating system": "operating system, os, distro",
    "browser": "browser",
    "shell": "shell",
    "protocol": "protocol",
    "agent": "coding agent",
}


class Tool(NamedTuple):
    """A well-known tool: its name, its category, and whether the name is also an ordinary word."""

    name: str
    category: str
    also_a_word: bool


def _entries(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",")]


def plural(noun: str) -> str:
    return noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("s") else "s")


# By spelling, in lower case.
TOOLS = {
    spelling.lstrip("?").lower(): Tool(entry.partition("|")[0].lstrip("?"), category, spelling.startswith("?"))
    for category, entries in _TOOLS.items()
    for entry in _entries(entries)
    for spelling in entry.split("|")
}
CATEGORIES = {
    form: category
    for category, nouns in _KIND_NAMES.items()
    for noun in _entries(nouns)
    for form in (noun, plural(noun))
}
CATEGORY_PATTERN = "|".join(sorted(CATEGORIES, key=len, reverse=True))
