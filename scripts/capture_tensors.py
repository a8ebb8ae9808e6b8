"""Capture the softmax inputs in reference/tensors from public models.

Needs: pip install torch torchvision transformers scikit-image
Downloads openai-community/gpt2 and microsoft/resnet-50 from huggingface.co.
"""

from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from skimage import data
from transformers import (
    AutoImageProcessor,
    AutoModelForCausalLM,
    AutoModelForImageClassification,
    AutoTokenizer,
)

FOLDER = Path(__file__).resolve().parent.parent / "reference" / "tensors"

# The opening of Jane Austen's Pride and Prejudice (1813), in the public domain.
TEXT = (
    "It is a truth universally acknowledged, that a single man in possession of a good fortune, "
    "must be in want of a wife. However little known the feelings or views of such a man may be "
    "on his first entering a neighbourhood, this truth is so well fixed in the minds of the "
    "surrounding families, that he is considered as the rightful property of some one or other "
    "of their daughters."
)
TOKENS = 64
LAYER = 4
PHOTOGRAPHS = ["astronaut", "chelsea", "coffee", "rocket"]


def save(name: str, tensor: torch.Tensor) -> None:
    np.save(FOLDER / f"{name}.npy", tensor.contiguous().numpy())
    print(name, tuple(tensor.shape), float(tensor[tensor > -1e30].min()), float(tensor.max()))


def capture_gpt2() -> None:
    name = "openai-community/gpt2"
    model = AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager").eval()
    tokens = AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids[:, :TOKENS]
    softmax = torch.nn.functional.softmax
    scores = []

    def record(x: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        scores.append(x.clone())
        return softmax(x, *args, **kwargs)

    with mock.patch("torch.nn.functional.softmax", record):
        logits = model(tokens).logits
    save("gpt2_attention", scores[LAYER][0])
    save("gpt2_logits", logits[0, [0, TOKENS // 2, -1]])


def capture_resnet() -> None:
    name = "microsoft/resnet-50"
    model = AutoModelForImageClassification.from_pretrained(name).eval()
    images = [getattr(data, photograph)() for photograph in PHOTOGRAPHS]
    batch = AutoImageProcessor.from_pretrained(name)(images, return_tensors="pt")
    save("resnet50_logits", model(**batch).logits)


if __name__ == "__main__":
    with torch.no_grad():
        capture_gpt2()
        capture_resnet()
