"""The figures of a sort, as SVG: the same on the page, in a download and in the report."""
