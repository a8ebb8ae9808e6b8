"""Capture the softmax inputs in reference/tensors from public models.

Needs: pip install torch torchvision transformers scikit-image
Downloads openai-community/gpt2, google/flan-t5-small and microsoft/resnet-50 from huggingface.co.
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
    AutoModelForSeq2SeqLM,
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
PADDINGS = [16, 40]  # tokens, of each sequence in a batch
PADDED_HEADS = 3
SAMPLED_STEP = 3
PHOTOGRAPHS = ["astronaut", "chelsea", "coffee", "rocket"]


def save(name: str, tensor: torch.Tensor) -> None:
    np.save(FOLDER / f"{name}.npy", tensor.contiguous().numpy())
    print(name, tuple(tensor.shape), float(tensor[tensor > -1e30].min()), float(tensor.max()))


def scores_and_logits(model: Any, **inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """What one layer's attention hands to softmax, and the model's output."""
    softmax = torch.nn.functional.softmax
    scores = []

    def record(x: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        scores.append(x.clone())
        return softmax(x, *args, **kwargs)

    with mock.patch("torch.nn.functional.softmax", record):
        logits = model(**inputs).logits
    return scores[LAYER], logits


def capture_gpt2() -> None:
    name = "openai-community/gpt2"
    model = AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager").eval()
    tokens = AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids[:, :TOKENS]
    scores, logits = scores_and_logits(model, input_ids=tokens)
    save("gpt2_attention", scores[0])
    save("gpt2_logits", logits[0, [0, -1]])

    places = torch.arange(TOKENS) - torch.tensor(PADDINGS)[:, None]
    positions = places.clamp(min=0)
    scores, _ = scores_and_logits(
        model,
        input_ids=tokens[0, positions].masked_fill(places < 0, model.config.eos_token_id),
        attention_mask=(places >= 0).long(),
        position_ids=positions,
    )
    save("gpt2_left_padded", scores[:, :PADDED_HEADS])


def capture_sampler() -> None:
    """What `generate` hands to softmax, to draw a token."""
    name = "google/flan-t5-small"
    model = AutoModelForSeq2SeqLM.from_pretrained(name).eval()
    prompt = AutoTokenizer.from_pretrained(name)(f"Summarize: {TEXT}", return_tensors="pt")
    for file, temperature, top_k in ("t5_temperature", 0.1, 0), ("t5_top_k", 0.7, 50):
        torch.manual_seed(0)
        sampled = model.generate(
            **prompt,
            do_sample=True,
            temperature=temperature,
            top_k=top_k,
            max_new_tokens=SAMPLED_STEP + 1,
            output_scores=True,
            return_dict_in_generate=True,
        )
        save(file, sampled.scores[SAMPLED_STEP])


def capture_resnet() -> None:
    name = "microsoft/resnet-50"
    model = AutoModelForImageClassification.from_pretrained(name).eval()
    images = [getattr(data, photograph)() for photograph in PHOTOGRAPHS]
    batch = AutoImageProcessor.from_pretrained(name)(images, return_tensors="pt")
    save("resnet50_logits", model(**batch).logits)


if __name__ == "__main__":
    with torch.no_grad():
        capture_gpt2()
        capture_sampler()
        capture_resnet()
