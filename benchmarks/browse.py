"""How long `browse` takes on a served page, against a bare Playwright script that does the same steps.

Both use the same driver and browser, and take turns. The figure is the ratio of their median times.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import INQUEST, REPOSITORY, figure, medians

sys.path.insert(0, str(REPOSITORY / "scripts"))
os.environ["INQUEST_HOME"] = str(REPOSITORY / ".tools" / "browser-driver")

from inquest.execution.servers import serving
from inquest.system import browser
from inquest.system.commands import Command

PAGE = """\
<!doctype html><label>Name <input></label><button>Add</button><button>Save</button><ul></ul><p></p>
<script>
  const [add, save] = document.querySelectorAll("button");
  add.onclick = () => (document.querySelector("ul").innerHTML += "<li>Tea");
  save.onclick = () => fetch("/").then(() => (document.querySelector("p").textContent = "Saved"));
</script>
"""
BARE = """\
const [driver, executablePath, url] = process.argv.slice(1);
(async () => {
  const args = ["--disable-quic", "--disable-gpu", "--disable-background-networking"];
  const browser = await require(driver).chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByLabel("Name").fill("Ada");
  await page.getByRole("button", { name: "Add" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved").waitFor();
  await browser.close();
})();
"""
STEPS = ["--fill", "Name=Ada", "--click", "Add", "--click", "Save", "--expect", "Saved"]
ROUNDS = 9


def main():
    driver, program = browser.find_package(browser.PLAYWRIGHT, REPOSITORY), browser.find_browser()
    if not (driver and program):
        print("skipped: it needs Chromium, and the driver that .ci/run installs")
        return
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "index.html").write_text(PAGE)
        serve = Command((sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port}"), Path(folder))
        with serving(serve, None, {}, 60) as server:
            url = f"http://127.0.0.1:{server.port}/"

            def timed(*words):
                return lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True)

            bare, ours = (
                timed("node", "-e", BARE, driver, program, url),
                timed(*INQUEST, "browse", url, *STEPS),
            )
            times = medians({"bare": bare, "browse": ours}, ROUNDS)
    figure("a bare Playwright script", times["bare"], unit="s")
    figure("browse, against that", times["browse"] / times["bare"], at_most=1.5, unit="x")


if __name__ == "__main__":
    main()
