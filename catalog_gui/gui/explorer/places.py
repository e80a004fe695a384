"""The pages that the sidebar lists above the tree. A new one is a page and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SidebarPlace:
    title: str
    icon: str
    page: str  # `module:Class` below `gui`, made with the document and its parent on first use.
    keys: str
    hint: str


OVERVIEW, INBOX, SCAN_HISTORY = "Overview", "Inbox", "Scan history"
PLACES = (
    SidebarPlace(OVERVIEW, "view-dashboard-outline", "overview.page:Overview", "Ctrl+0", "The whole catalog"),
    SidebarPlace(
        INBOX, "inbox-outline", "inbox.page:InboxPage", "Ctrl+I", "Failed checks, questions and findings"
    ),
    SidebarPlace(
        SCAN_HISTORY,
        "history",
        "scan_history:ScanHistoryPage",
        "Ctrl+Shift+H",
        "What each scan found changed",
    ),
    SidebarPlace("Fields", "table-column", "fields.page:FieldsPage", "Ctrl+L", "All fields, by name"),
    SidebarPlace("SQL", "database-search-outline", "sql.page:SqlPage", "Ctrl+E", "Query the datasets"),
)
