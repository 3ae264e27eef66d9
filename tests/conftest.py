import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and sample files that is kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the ../shared folder")
    return folder


@pytest.fixture(scope="session")
def run():
    """Run the command, and check its exit status and that it shows no traceback."""

    def run(*arguments, input="", status=0):
        command = [sys.executable, "-m", "personagraph", *arguments]
        result = subprocess.run(command, input=input, capture_output=True, encoding="utf-8")
        assert (result.returncode, "Traceback" in result.stderr) == (status, False), result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny untrained BERT, which knows a few jobs and towns."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = """[PAD] [UNK] [CLS] [SEP] [MASK] i am a and live in hello nurse baker pilot chef judge farmer tailor
        dentist welder plumber leeds oslo paris lima rome cairo delhi perth tokyo boston""".split()
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP"):
        report.outcome = "failed"
    return report
