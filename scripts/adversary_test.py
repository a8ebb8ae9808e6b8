"""The adversary finds a planted cliff, and reports what a fresh count gives."""

import platform
import subprocess
import sys

import adversary
import adversary_rows
import numpy as np
import pytest
from testing import ROOT


class Planted(adversary.Subject):
    """Costs more for each line that has both a masked start and a wide spread."""

    def measure(self, candidates):
        return [{"samples_ns_per_element": [1 + self.penalty(each)]} for each in candidates]

    def penalty(self, candidate):
        x, _ = adversary_rows.make_lines(candidate, 8, 64, self.element, self.seed)
        masked, wide = x[:, 0] < -5e3, np.nan_to_num(x[:, -8:]).max(axis=1) > 30
        return np.mean(0.1 * masked + 0.1 * wide + 2 * (masked & wide))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_finds_a_cliff(seed):
    subject = Planted({"types": "f32"}, [], adversary.Walk((8, 64)), seed)
    assert subject.penalty(adversary.PLAIN) == 0
    assert subject.penalty(adversary.search(subject, adversary.FULL_TRIALS)[0]) > 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("types", adversary_rows.TYPES)
def test_any_candidate_fits_any_shape_and_type(types):
    random = np.random.default_rng(0)
    element = adversary_rows.TYPES[types]
    candidate = (adversary_rows.any_effect(random),)
    for seed in range(300):
        candidate = adversary_rows.mutated(candidate, (adversary_rows.any_effect(random),), random)
        lines, length = random.integers(1, 7, 2)
        x, words = adversary_rows.make_lines(candidate, lines, length, element, seed)
        assert words and adversary_rows.as_stored(x, element).shape == (lines, length)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="neon is counted only when emulated")
def test_the_kept_input_gives_the_reported_ratio(release):
    selection = ["--backend=neon", "--op=softmax", "--types=f32", "--variant=default"]
    search = ["--shape=3x40", "--trials=1", f"--keep={release.folder}", "--limit=0.5"]
    command = [sys.executable, ROOT / "scripts" / "adversary.py", *selection, *search]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    _, _, _, plain, ratio, *_ = done.stdout.splitlines()[2].split("|")
    [kept] = release.folder.glob("*.npy")
    [again] = release("bench", *selection, f"--input={kept}").results
    expected = float(plain.split()[0]) * float(ratio)
    assert again["count_per_element"] == pytest.approx(expected, rel=0.01)


def test_walks_of_one_size_keep_their_own_second_inputs(tmp_path):
    walks = [adversary.WALKS[name] for name in ("rows", "panels")]
    subjects = [adversary.Subject({"op": "add", "types": "f32"}, [], walk, 1) for walk in walks]
    files = [each.inputs(tmp_path / "x.npy")[1].removeprefix("--input=") for each in subjects]
    assert [np.load(file).shape for file in files] == [walk.shape for walk in walks]
