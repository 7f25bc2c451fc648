"""Swift files outside our subset: we read little more than their entry's signature, and swiftc reads the rest."""
