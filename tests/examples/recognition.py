EXAMPLES = {
    "sensor": {"method": "network", "steps": 2},
    "hallucinate": {"model": "sensor"},
}
