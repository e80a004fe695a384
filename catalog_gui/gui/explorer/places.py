"""The pages that the sidebar lists above the tree. A new one is a page and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SidebarPlace:
    title: str
    icon: str
    page: str  # `module:Class` below `gui`, made with the document and its parent on first use.
    keys: str
    hint: str


OVERVIEW, INBOX = "Overview", "Inbox"
PLACES = (
    SidebarPlace(OVERVIEW, "view-dashboard-outline", "overview.page:Overview", "Ctrl+0", "The whole catalog"),
    SidebarPlace(INBOX, "inbox-outline", "inbox.page:InboxPage", "Ctrl+I", "Questions and findings"),
    SidebarPlace("Fields", "table-column", "fields.page:FieldsPage", "Ctrl+L", "All fields, by name"),
    SidebarPlace("SQL", "database-search-outline", "sql.page:SqlPage", "Ctrl+E", "Query the datasets"),
)
