#pragma once

// Makes each CPU exception call runner_report_fault with the signal that Linux would send.
void faults_catch(void);
