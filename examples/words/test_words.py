import words


def test_most_common(benchmark):
    benchmark(words.most_common, "The kiln is hot, the clay is wet. " * 200)
