EXAMPLES = {
    "hallucinate": {"model": "sensor"},
}
