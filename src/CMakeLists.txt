# In the order in which data flows. A folder includes only those before it, which tests/project/test_layout.py checks.
foreach(folder base gpu ptx ir lower memory events results exec jit check timing advice report device api calibrate cli)
  add_subdirectory(${folder})
endforeach()
