"""What is wrong with a label map, judged by how an eye is built. Audit and repair share it."""
