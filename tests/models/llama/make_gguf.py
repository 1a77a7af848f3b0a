"""Downloads SmolLM2-1.7B-Instruct (Hugging Face, Apache-2.0) and writes it as an 8-bit GGUF: make_gguf.py FILE"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def read_json(name):
    return json.loads(Path(hf_hub_download(MODEL, name)).read_bytes())


def tensors():
    """numpy has no bfloat16, which is the upper half of a float32."""
    data = np.memmap(hf_hub_download(MODEL, "model.safetensors"), mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            halves = data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]].view(np.uint16)
            yield name, (np.asarray(halves, np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def describe(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    tokenizer = read_json("tokenizer.json")
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def main(path):
    config = read_json("config.json")
    writer = gguf.GGUFWriter(partial := path.with_suffix(".partial"), "llama")
    describe(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in tensors():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp wants each head's two halves interleaved.
            tensor = (
                tensor.reshape(config["num_attention_heads"], 2, -1, tensor.shape[1])
                .swapaxes(1, 2)
                .reshape(tensor.shape)
            )
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
