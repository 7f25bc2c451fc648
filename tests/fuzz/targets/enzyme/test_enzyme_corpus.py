from fuzz.case_files import shipped_corpus


def test_the_shipped_faults_are_as_they_state(enzyme, gradsmith):
    answer = gradsmith(f"replay {shipped_corpus() / 'enzyme'} --target enzyme --target native --jobs 1 --json")
    assert (answer.status, list(answer.json["statuses"])) == (0, ["as-expected"])
