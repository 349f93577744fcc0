import pytest

from inquest.hooks.classifier import is_heavy

TASK = "migrate the entire codebase to the new client"


@pytest.mark.parametrize(
    "prompt",
    [
        TASK,
        "across multiple files",
        "change the signature across multiple files",
        "large-scale refactor",
        "exhaustively",
        "check the permissions exhaustively",
        "複数ファイル",
        "複数ファイルの型を直して",
        "横断的",
        "命名を横断的に見直して",
        "大規模リファクタ",
        "把整个代码库迁移到新框架",
        "프로젝트 전체를 리팩토링해줘",
        "refactoriza todo el proyecto",
        "refatore o projeto inteiro",
        "migriere die gesamte Codebasis",
        "refactorise tout le projet",
        "отрефактори весь проект",
    ],
)
def test_wide_work_is_heavy(prompt):
    assert is_heavy(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "refactor this method",
        "run all the specs",
        "list all the modules in the project",
        "we migrated the app to Svelte, so update the badge",
        "提交所有改动的文件",
        "how big is the repo?",
        "この関数をリファクタして",
        "it crashes",
        "",
    ],
)
def test_one_off_work_is_not(prompt):
    assert not is_heavy(prompt)


@pytest.mark.parametrize(
    "wish", ["ultracode", "Use UltraCode.", "use workflows", "max effort", "ワークフローを使って"]
)
def test_a_prompt_that_asks_for_the_mode_needs_no_nudge(wish):
    assert not is_heavy(f"{TASK}\n{wish}")
