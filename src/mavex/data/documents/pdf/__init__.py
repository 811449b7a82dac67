"""PDF. The format knows only where each letter and stroke is, so columns, tables and paragraphs are found from that."""
