"""report.html: a build on one page, which needs no network and no script."""
