"""Small holdings of several trades, each a set of CSV texts, and a check of what they answer."""

import pytest

from fieldhand.core.assistant import Assistant
from support import TODAY, answer, approve, imported

STORE = {
    "drenches": """Drench,Price per pack,Packs on hand,WHP (days),latency_h
Alba,240,7,14,3
Bora,90,2,7,20""",
    "issues": "Date,Drench,packs,cost\n2026-06-01,Alba,1,240\n2026-06-02,Alba,3,720",
    "bins": "Bin,Zone\nB1,Shop\nB2,Shop\nB3,Yard",
    "items": """SKU,Category,Price per kg,On hand (kg),Bin
K-1,feed,1.2,40,B1
K-2,feed,1.9,1,B1
K-3,seed,6.0,12,B2
K-4,seed,1.1,30,B3""",
    "movements": """Ref,Posted,SKU,Type,Qty,Line value,Clerk
M1,2026-06-01,K-1,receipt,50,60,Ana
M2,2026-06-02,K-1,sale,6,9,Ana
M3,2026-06-03,K-1,sale,4,6,Bo
M4,2026-06-04,K-3,receipt,20,120,Bo
M5,2026-06-05,K-3,write off,8,48,Bo""",
    "deliveries": """GRN No,Date received,Expiry,SKU,Weight (kg),Price/kg
D1,2026-05-02,2027-01-01,K-1,100,1.0
D2,2026-06-01,2026-12-01,K-1,50,1.5""",
}
HERD = {
    "paddocks": "Paddock,Cover\nTop,2100\nFlat,2800",
    "goats": """Tag,Sex,Breed,Lact No,Paddock,Wt kg
G1,female,Alpine,2,Top,60
G2,female,Saanen,4,Top,70
G3,male,Saanen,,Flat,90
G4,female,Alpine,1,Flat,50""",
    "kiddings": """Kid tag,Dam,Kidding date,Wean date,Stillborn,No. weaned,Kid birth wt (kg)
K1,G1,2026-02-01,2026-05-03,0,2,3.1
K2,G2,2026-03-01,2026-06-04,1,1,2.6
K3,G1,2025-02-01,2025-05-01,0,3,3.4""",
    "treatments": """Date,Tag,Type,Cost
2026-05-01,G1,worming,4
2026-05-09,G1,worming,4
2026-05-09,G3,worming,5
2026-06-01,G2,vaccination,9""",
    "kids": """Kid,Mother,Born,Birth wt (kg),TL (cm)
Y1,Y3,2026-04-02,3.0,50
Y2,Y3,2026-03-02,4.0,61
Y3,,2024-04-05,3.5,95""",
    "deaths": "Date,Paddock,Cause\n2026-05-01,Top,dog\n2026-05-02,Top,cold\n2026-05-02,Flat,dog",
    "fleeces": """Date shorn,Tag,GFW (kg)
2025-05-01,G1,2
2025-05-01,G2,4
2026-05-01,G1,3
2026-05-01,G2,5""",
}
WOODS = {
    "members": """member,village,phone
M1,Ban Na,555 01
M2,Ban Na,
M3,Ban Kok,555 03""",
    "stands": """Stand,member,Age,Vol m3/ha,Area (ha)
S1,M1,90,400,2
S2,M2,40,180,4
S3,M3,85,350,1""",
    "log_sales": """receipt,date,member,Stand,buyer,no_logs,vol_m3
R1,2026-05-01,M1,S1,Mill,10,4
R2,2026-05-02,M2,S2,Mill,30,9
R3,2026-05-03,M3,S3,Yard,5,2""",
    "plots": "Plot,Vol_m3ha,Haul_mi,Fence,Fence ht (m)\nQ1,210,10,wire,1.2\nQ2,250,20,rail,1.0",
    "marking_list": "Mark No,Spp,GBH (cm)\nA1,sal,90\nA2,sal,120\nA3,bija,100",
    "trees": """Tree No,Species,Girth (cm),Bark_mm,Stand
T1,teak,70,6,S1
T2,teak,64,9,S1
T3,gmelina,50,5,S2
T4,neem,90,8,S3""",
    "collections": """Slip,Date,member,Product,Qty_kg,Royalty_Rs
C1,2026-06-10,M1,firewood,10,20
C2,2026-06-11,M1,firewood,10,20
C3,2026-06-12,M2,firewood,50,100
C4,2026-06-13,M3,fodder,90,45""",
}
PONDS = {
    "ponds": """Pond,Use,Caretaker,date_stocked,drained,no_stocked
P1,grow-out,Jun,2025-11-03,2025-10-01,4000
P2,nursery,Ely,2026-01-09,2025-12-01,9000
P3,grow-out,Ely,2026-02-02,2026-01-05,5000""",
    "daily_log": """Date,Pond,Feed (kg),Morts,Cause
2026-06-01,P1,10,7,birds
2026-06-02,P1,12,2,handling
2026-06-03,P1,11,1,handling
2026-06-01,P2,30,3,birds
2026-06-01,P3,20,1,handling""",
    "harvests": """Lot,Date,Pond,Harvest (kg),ABW (g),Grade
H1,2026-05-01,P1,900,300,show
H2,2026-05-02,P1,400,520,table
H3,2026-05-03,P3,200,410,table""",
    "sales": """Date,Pond,Price,Method,Paid
2025-03-01,P1,100,auction,yes
2025-04-01,P2,300,auction,no
2026-03-01,P3,500,private,no""",
    "hives": "Hive,Strain\nV1,Italian\nV2,Buckfast",
    "extractions": """Date,Hive,Honey type,Yield (kg)
2026-06-01,V1,clover,5
2026-06-08,V1,lime,6
2026-06-08,V2,lime,20""",
}
RANCH = {
    "pens": "Pen,Sex,Source,Head in\nN1,gilts,Hill,30\nN2,barrows,Hill,28",
    "herd": """Tag,Sex,Sire,DOB,Damage
W1,cow,Ajax,2019-03-01,
W2,steer,Ajax,2024-03-01,horn
W3,heifer,Bruno,2024-04-01,""",
    "treatments": """Date,Tag,Reason,Dose (ml)
2026-05-01,W1,pinkeye,10
2026-05-01,W2,pinkeye,30
2026-05-08,W1,pinkeye,12
2026-05-08,W3,scours,40""",
    "culls": """Date,Species,Stalker,Shot range (m)
2026-05-01,roe,Kerr,120
2026-05-02,roe,Kerr,90
2026-05-02,red,Munro,150""",
    "packs": """Pack No,Thickness (mm),Width (mm),Rot,Wetness
K1,27,150,infested,dry
K2,27,47,clear,dry
K3,47,100,infested,green""",
    "houses": "House,Range,Lab,Floor m2\nF1,Dome,Acme,100\nF2,Dome,Acme,300\nF3,Vale,Best,900",
    "production": """Date,House,Eggs,Floor eggs,Hen mort,Water (L)
2026-06-01,F1,900,40,1,
2026-06-02,F1,800,30,2,200
2026-06-01,F2,700,5,0,""",
    "weather": """Timestamp,Temp C
2026-06-28 13:00,31
2026-06-29 06:00,12
2026-06-29 13:00,26""",
}
HOLDINGS = {"ranch": RANCH, "store": STORE, "herd": HERD, "woods": WOODS, "ponds": PONDS}
OTHER_LINKS = {"Dam": "goats.Tag"}


def build(folder, files):
    """A column that is headed as an earlier table's first is a link to it."""
    keys = {}
    with Assistant.open(folder / "p.gpkg", create=True, today=TODAY, approver=approve) as built:
        for name, text in files.items():
            headers = text.splitlines()[0].split(",")
            (folder / f"{name}.csv").write_text(text)
            known = keys | OTHER_LINKS
            links = {one: known[one] for one in headers if one in known}
            imported(built, folder / f"{name}.csv", links=links)
            if not headers[0].lower().startswith("date"):
                keys.setdefault(headers[0], f"{name}.{headers[0]}")
    return Assistant.open(folder / "p.gpkg", today=TODAY)


def opened_on_demand(tmp_path_factory, holdings):
    """For a fixture: gives a function that builds each holding the first time it is named."""
    opened = {}

    def named(name):
        if name not in opened:
            opened[name] = build(tmp_path_factory.mktemp(name), holdings[name])
        return opened[name]

    yield named
    for one in opened.values():
        one.close()


def check(assistant, turns, expected):
    """A figure, the first column's names, each name's figure, or None for no answer."""
    report = answer(assistant, turns)
    if expected is None:
        assert report["status"] in ("declined", "clarify"), report["text"]
        return
    assert report["status"] == "answered", report["text"]
    rows = report["table"]["rows"] if report["table"] else []
    if isinstance(expected, list):
        assert [row[0] for row in rows] == expected, report["text"]
    elif isinstance(expected, dict):
        assert {str(row[0]): row[1] for row in rows} == pytest.approx(expected), report["text"]
    else:
        assert report["value"] == pytest.approx(expected), report["text"]
