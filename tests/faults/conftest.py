def pytest_addoption(parser):
    parser.addoption("--seeds", default="1", help="of the fault schedules, such as 7 or 1-20,31")
    parser.addoption("--duration", type=float, default=30, help="seconds of faults for each seed")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        spans = [span.split("-") for span in metafunc.config.getoption("--seeds").split(",")]
        metafunc.parametrize("seed", [n for s in spans for n in range(int(s[0]), int(s[-1]) + 1)])
