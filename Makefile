PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: setup browser demo test test-slow lint lock

setup: .venv/.installed

demo: setup
	$(BIN)/stance demo

# The page's tests drive the Chromium on PATH. As root on Debian it is installed; elsewhere they skip without one.
browser:
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| ! command -v apt-get >/dev/null || [ "$$(id -u)" != 0 ] \
		|| (apt-get update -qq && apt-get install -qq --no-install-recommends chromium >/dev/null)

test: setup browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: setup
	$(BIN)/pytest -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock" \
		--group dev --extra celery pyproject.toml --output-file requirements.lock

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.14.0

.venv/.installed: requirements.lock pyproject.toml | $(UV)
	$(UV) venv --quiet --seed --allow-existing --python .tools/bin/python .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.lock --editable .
	touch $@

# The secrets that docker-compose.yaml needs. Any 32 random bytes in URL-safe base64 are a Fernet key.
.env:
	umask 077; $(PYTHON) -c "import secrets; print(*(f'{name}={secrets.token_hex(32)}' for name in \
		'POSTGRES_PASSWORD REDIS_PASSWORD ADMIN_PASSWORD API_SECRET JWT_SECRET'.split()), \
		f'FERNET_KEY={secrets.token_urlsafe(32)}=', sep='\n')" > $@
