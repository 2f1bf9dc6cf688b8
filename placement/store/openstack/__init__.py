"""Copying from and to a database of OpenStack Placement, which is called the peer here."""
