PYTHON ?= python3
DATA_OPTION = $(if $(DATA),--data $(DATA))
UV = .venv-uv/bin/uv --quiet
# uv does not read pip's settings, and this one may name a small CPU build of torch.
UV_INSTALL = $(UV) pip install $(addprefix --find-links ,$(PIP_FIND_LINKS))

.PHONY: example lint test check-wheel check-lowest check-lowest-core check-lowest-extras teacher model people-model

example: .venv/ready
	@.venv/bin/personagraph extract examples/chat.txt

lint: .venv-dev/ready
	.venv-dev/bin/ruff check
	.venv-dev/bin/ruff format --check
	.venv-dev/bin/mypy

test: lint
	.venv-dev/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Builds the wheel, and runs it offline in a new environment outside the checkout.
check-wheel: .venv-uv/ready
	rm -f dist/personagraph-*.whl
	$(UV) build --wheel --python $(PYTHON)
	$(PYTHON) scripts/check_wheel.py dist/personagraph-*.whl
	environment=$$(mktemp -d) && trap 'rm -r "$$environment"' EXIT \
		&& $(UV) venv --python $(PYTHON) "$$environment" \
		&& $(UV_INSTALL) --python "$$environment" dist/personagraph-*.whl \
		&& "$$environment/bin/python" scripts/check_offline.py

# Tests the lower bounds in pyproject.toml. Give the oldest Python that it allows: make check-lowest PYTHON=python3.11
check-lowest: check-lowest-core check-lowest-extras

# Apart from the larger extras, whose packages would raise some of the core's versions.
check-lowest-core: .venv-uv/ready
	$(UV) venv --clear --python $(PYTHON) .venv-lowest
	$(UV_INSTALL) --python .venv-lowest --resolution lowest-direct --editable '.[postgres]'
	$(UV_INSTALL) --python .venv-lowest hypothesis pandas playwright pytest
	.venv-lowest/bin/pytest --ignore tests/memory/test_examples.py --ignore tests/report/test_page.py \
		tests/memory tests/readers tests/report tests/test_commands.py tests/test_extract.py

check-lowest-extras: .venv-uv/ready
	$(UV) venv --clear --python $(PYTHON) .venv-lowest
	$(UV_INSTALL) --python .venv-lowest --resolution lowest-direct --editable '.[postgres,ray,serve,test,train]'
	.venv-lowest/bin/pytest tests/cluster tests/memory tests/servers tests/test_datasets.py tests/test_training.py

# Builds a larger fact model in build/fact-teacher. DATA=DIR names a folder of public data sets to use in place of the cache.
# Multi-Session Chat is named twice, as the hardest part.
teacher: .venv-dev/ready
	.venv-dev/bin/personagraph datasets download msc convai2 laps $(DATA_OPTION)
	.venv-dev/bin/personagraph train corpus corpus/plain corpus/msc-*.labels $(DATA_OPTION) -o build/fact-teacher \
		--checkpoint build/fact-teacher.pt --encoder FacebookAI/roberta-base --epochs 1 --learning-rate 0.00007

# Rebuilds the bundled model.
model: teacher
	.venv-dev/bin/personagraph train corpus $(DATA_OPTION) -o build/first-stage --checkpoint build/first-stage.pt
	.venv-dev/bin/personagraph train corpus/own corpus/plain $(DATA_OPTION) -o build/second-stage \
		--checkpoint build/second-stage.pt --start-from build/first-stage.pt \
		--rehearse corpus --rehearsal 0.4 --epochs 2 --learning-rate 0.0001
	.venv-dev/bin/personagraph train corpus/plain $(DATA_OPTION) -o build/third-stage \
		--checkpoint build/third-stage.pt --start-from build/second-stage.pt \
		--rehearse corpus --rehearse corpus/own --rehearsal 4 --epochs 1 --learning-rate 0.00003
	.venv-dev/bin/personagraph train corpus corpus/plain $(DATA_OPTION) -o build/fourth-stage \
		--checkpoint build/fourth-stage.pt --start-from build/third-stage.pt \
		--rehearse corpus/own --rehearsal 0.2 --epochs 3 --learning-rate 0.00012
	.venv-dev/bin/personagraph train corpus/plain/address-01.txt $(DATA_OPTION) -o build/fifth-stage \
		--checkpoint build/fifth-stage.pt --start-from build/fourth-stage.pt --rehearse corpus --rehearse corpus/own \
		--rehearse corpus/plain --rehearsal 30 --epochs 4 --learning-rate 0.00003
	.venv-dev/bin/personagraph train corpus/msc-*.labels corpus/passing-*.txt corpus/own $(DATA_OPTION) \
		-o build/sixth-stage --checkpoint build/sixth-stage.pt --start-from build/fifth-stage.pt \
		--teacher build/fact-teacher --unlabelled corpus/unlabelled \
		--rehearse corpus --rehearse corpus/plain --rehearsal 0.6 --epochs 2 --learning-rate 0.00012
	.venv-dev/bin/personagraph train corpus/plain/address-01.txt $(DATA_OPTION) -o src/personagraph/model \
		--checkpoint build/final.pt --start-from build/sixth-stage.pt --rehearse corpus --rehearse corpus/own \
		--rehearse corpus/plain --rehearsal 20 --epochs 4 --learning-rate 0.00003

# Rebuilds the people model, which is for non-commercial research only.
people-model: .venv-dev/ready
	.venv-dev/bin/personagraph datasets download dialogre ddrel msc $(DATA_OPTION)
	.venv-dev/bin/personagraph reproduce teacher $(DATA_OPTION) -o build/teacher --checkpoint build/teacher.pt
	.venv-dev/bin/personagraph reproduce people $(DATA_OPTION) -o build/people --checkpoint build/people.pt
	.venv-dev/bin/personagraph reproduce people $(DATA_OPTION) -o people-model/src/personagraph_people \
		--checkpoint build/distilled.pt --start-from build/people.pt --teacher build/teacher \
		--epochs 3 --learning-rate 0.00007 --seed 1

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --editable .
	@touch $@

.venv-dev/ready: pyproject.toml .venv-uv/ready
	$(UV) venv --allow-existing --python $(PYTHON) .venv-dev
	$(UV_INSTALL) --python .venv-dev --editable '.[dev]' --editable people-model
	@touch $@

.venv-uv/ready:
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet uv
	@touch $@
