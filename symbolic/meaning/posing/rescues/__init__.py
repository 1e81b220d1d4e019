"""What authors leave unsaid, tried on a claim before it is called wrong."""
