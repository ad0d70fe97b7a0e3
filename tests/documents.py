"""Documents of an invented farm, as real files."""

import docx
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

HATCHERY = """# Hatchery manual

## Water
| Parameter | Target | Action |
|---|---|---|
| Salinity | 2 to 5 ppt | Open the borehole |
| Nitrite | under 0.1 mg/L | Add salt at 1 kg per cubic metre |

## Eggs
Disinfect incoming eggs in 100 ppm iodophor
for ten minutes. Keep trays **covered**, as light kills embryos.

## Grading
Fish are graded every six weeks. Never grade in bright sun.

## White spot
Fish rub against the walls and show small white dots. Give a formalin bath for 45 minutes.

## Power failure
1. Start the generator.
2. Check that both pumps have restarted.

## Hygiene
- Mortalities go in the sealed bin.
- Back-wash the ﬁlter after each roƩen batch.
- Cover the raceways against herons.

## Codes
| Code | Meaning |
|---|---|
| A | Abnormal jaw |
| DO | Dorsal fin missing |
"""
DRYING = (
    "Dry the pond bottom for 14 days, until it cracks under a boot and no puddle is left in the"
    " deepest corner, and then rake it level from the inlet to the sump."
)
TRAYS = "Lift the check trays two hours after each meal."
DOSES = [["Product", "Dose"], ["Ivermectin", "1 ml per 25 kg"], ["Levamisole", "3 ml per 10 kg"]]


def make_pdf(path):
    styles = getSampleStyleSheet()

    def section(heading, text):
        return Paragraph(heading, styles["Heading2"]), Paragraph(text, styles["BodyText"])

    def footer(canvas, document):
        canvas.drawString(72, 30, f"Grow-out rules, page {document.page}")

    story = [*section("Preparation", DRYING), PageBreak(), *section("Feeding", TRAYS), Table(DOSES)]
    SimpleDocTemplate(str(path)).build(story, onFirstPage=footer, onLaterPages=footer)
    return path


def make_docx(path):
    document = docx.Document()
    for heading, text in (("Preparation", DRYING), ("Feeding", TRAYS)):
        document.add_heading(heading)
        document.add_paragraph(text)
    table = document.add_table(0, 2)
    for row in DOSES:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(path)
    return path


def make_text(path):
    rows = "\n".join(f"{name:14}{dose}" for name, dose in DOSES)
    wrapped = DRYING.replace("boot ", "boot\n").replace("then ", "then\n")
    path.write_text(f"PREPARATION\n{wrapped}\n\nFeeding\n-------\n{TRAYS}\n\n{rows}\n", "utf-16")
    return path


def make_scan(path):
    canvas = Canvas(str(path))
    canvas.rect(72, 72, 300, 500, fill=True)
    canvas.save()
    return path
