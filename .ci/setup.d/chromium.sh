# The browser for the audit page's tests, a font for it, and pdftotext to read what it prints.
need_program chromium chromium fonts-liberation
need_program pdftotext poppler-utils
