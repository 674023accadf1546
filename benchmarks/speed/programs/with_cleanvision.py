"""CleanVision's default checks, and its report's tables."""

from pathlib import Path

from cleanvision import Imagelab


def audit(folder, workers):
    """Gives the images that it takes for exact copies."""

    def work():
        lab = Imagelab(data_path=folder, verbose=False)
        lab.find_issues(n_jobs=workers, verbose=False)
        copies = lab.issues.index[lab.issues["is_exact_duplicates_issue"]]
        yield ([Path(name).stem for name in copies],)

    return work
